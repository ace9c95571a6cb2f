#include "engine/frames/tableau.h"

#include <fmt/core.h>

#include <utility>

#include "oplog/frames/oplog.h"
#include "support/bits.h"
#include "support/memory.h"

namespace ketseal::frames {
namespace {

uint32_t parity(uint64_t word) {
  return static_cast<uint32_t>(__builtin_parityll(word));
}

}  // namespace

Tableau::Tableau(uint32_t qubits)
    : chunk_words_(qubits / 4096 + 1),
      row_words_((qubits / (64 * chunk_words_) + 1) * chunk_words_),
      spare_{.place = pauli_x(qubits)} {
  const size_t words = (spare_.place + 1) * row_words_;
  require_memory(static_cast<double>(words * sizeof(Word)),
                 fmt::format("the reference sample of {} qubits", qubits));
  words_.resize(words);
  for (uint32_t pauli = 0; pauli < pauli_x(qubits); ++pauli) {
    const size_t qubit = pauli / 2;
    rows_.push_back({.chunks = bit(qubit / 64 / chunk_words_), .place = pauli});
    Word& word = chunk_of(rows_.back(), 0)[qubit / 64];
    (pauli % 2 == 0 ? word.x : word.z) = bit(qubit % 64);
  }
}

void Tableau::h(uint32_t qubit) {
  std::swap(rows_[pauli_x(qubit)], rows_[pauli_z(qubit)]);
}

void Tableau::s(uint32_t qubit) {
  multiply(rows_[pauli_x(qubit)], rows_[pauli_z(qubit)]);
  rows_[pauli_x(qubit)].phase += 3;  // S†XS = -iXZ.
}

void Tableau::cx(uint32_t control, uint32_t target) {
  multiply(rows_[pauli_x(control)], rows_[pauli_x(target)]);
  multiply(rows_[pauli_z(target)], rows_[pauli_z(control)]);
}

void Tableau::cz(uint32_t first, uint32_t second) {
  multiply(rows_[pauli_x(first)], rows_[pauli_z(second)]);
  multiply(rows_[pauli_x(second)], rows_[pauli_z(first)]);
}

void Tableau::pauli(uint32_t pauli) {
  rows_[pauli ^ 1].phase += 2;
}

bool Tableau::measure(uint32_t qubit) {
  const Row& row = rows_[pauli_z(qubit)];
  const Word* words = chunk_of(row, 0);
  for (uint64_t left = row.chunks; left != 0; left &= left - 1) {
    for (size_t k = lowest_bit(left) * chunk_words_, end = k + chunk_words_; k < end; ++k) {
      if (words[k].x == 0) continue;
      collapse(row, k, words[k].x & -words[k].x);
      return false;
    }
  }
  return (row.phase & 2) != 0;
}

// The measured row P anticommutes with the pivot's Z, so V = (P + Z) / sqrt(2) is a Clifford that takes |0>
// to the part of it in which P is +1. Each row R becomes VRV: R, RZP, RPZ or -R.
void Tableau::collapse(const Row& measured, size_t word, uint64_t pivot) {
  multiply(spare_, spare_);
  spare_.phase = 0;
  multiply(spare_, measured);
  chunk_of(spare_, 0)[word].z ^= pivot;  // Now PZ, which a row commutes with if it treats P and Z alike.
  for (Row& row : rows_) {
    if ((row.chunks & spare_.chunks) == 0) continue;
    const bool against_z = (chunk_of(row, 0)[word].x & pivot) != 0;
    const bool against_one = anticommute(row, spare_);
    if (against_one) multiply(row, spare_);
    if (against_one != against_z) row.phase += 2;
  }
}

bool Tableau::anticommute(const Row& first, const Row& second) {
  uint64_t clashes = 0;
  for (uint64_t left = first.chunks & second.chunks; left != 0; left &= left - 1) {
    const Word *a = chunk_of(first, lowest_bit(left)), *b = chunk_of(second, lowest_bit(left));
    for (size_t k = 0; k < chunk_words_; ++k) clashes ^= (a[k].x & b[k].z) ^ (a[k].z & b[k].x);
  }
  return parity(clashes) != 0;
}

void Tableau::multiply(Row& row, const Row& by) {
  const size_t size = chunk_words_;
  Word* const words = chunk_of(row, 0);
  const Word* const others = chunk_of(by, 0);
  uint64_t clashes = 0, chunks = row.chunks & ~by.chunks;
  for (uint64_t left = by.chunks; left != 0; left &= left - 1) {
    uint64_t any = 0;
    for (size_t k = lowest_bit(left) * size, end = k + size; k < end; ++k) {
      const Word product = {words[k].x ^ others[k].x, words[k].z ^ others[k].z};
      clashes ^= words[k].z & others[k].x;
      any |= product.x | product.z;
      words[k] = product;
    }
    chunks |= uint64_t{any != 0} << lowest_bit(left);
  }
  row.chunks = chunks;
  row.phase += by.phase + 2 * parity(clashes);
}

}  // namespace ketseal::frames
