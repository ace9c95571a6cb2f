#include "engine/frames/tableau.h"

#include <fmt/core.h>

#include <algorithm>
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

// Gates to put before U. CX from the pivot to the others and S on it leave |0> as it is, and make a measured
// row X on the pivot times Z elsewhere. H, and X if the sign is wrong, then make that row's outcome 0.
struct Tableau::Turn {
  struct Others {
    size_t word = 0;
    uint64_t qubits = 0;
  };

  size_t word = 0;  // The pivot's.
  unsigned pivot = 0;
  std::vector<Others> others;
  uint64_t chunks = 0;  // Of them all.
  uint64_t s = 0, x = 0;
};

// A row has an odd number of words, so that the same word of many rows does not crowd one set of the cache.
Tableau::Tableau(uint32_t qubits)
    : chunk_words_(qubits / 4096 + 1), row_words_((qubits / (64 * chunk_words_) + 1) * chunk_words_ | 1) {
  const size_t words = pauli_x(qubits) * row_words_;
  require_memory(static_cast<double>(words * sizeof(Word)),
                 fmt::format("the reference sample of {} qubits", qubits));
  words_.resize(words);
  for (uint32_t pauli = 0; pauli < pauli_x(qubits); ++pauli) {
    const size_t qubit = pauli / 2;
    kept_.push_back(pauli);
    rows_.push_back({.chunks = bit(qubit / 64 / chunk_words_), .place = pauli});
    Word& word = words_of(rows_.back())[qubit / 64];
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
  Row& measured = rows_[pauli_z(qubit)];
  const Word* words = words_of(measured);
  Turn turn;
  uint64_t ys = 0;
  for (uint64_t left = measured.chunks; left != 0; left &= left - 1) {
    for (size_t k = lowest_bit(left) * chunk_words_, end = k + chunk_words_; k < end; ++k) {
      if (words[k].x == 0) continue;
      turn.others.push_back({k, words[k].x});
      turn.chunks |= bit(lowest_bit(left));
      ys ^= words[k].x & words[k].z;
    }
  }
  if (turn.others.empty()) return (measured.phase & 2) != 0;

  turn.word = turn.others.front().word;
  turn.pivot = lowest_bit(turn.others.front().qubits);
  turn.others.front().qubits ^= bit(turn.pivot);
  if (turn.others.front().qubits == 0) turn.others.erase(turn.others.begin());
  turn.s = parity(ys);
  turn.x = (measured.phase + turn.s) >> 1 & 1;
  Word* const first = words_.data();
  const size_t row_words = row_words_;
  for (Row* const rows = rows_.data(); const uint32_t pauli : kept_) {
    Row& row = rows[pauli];
    if ((row.chunks & turn.chunks) != 0) apply(turn, row, first + row.place * row_words);
  }
  return false;
}

void Tableau::forget(uint32_t pauli) {
  rows_[pauli].chunks = 0;
  if (++forgotten_ < kept_.size() / 16) return;
  std::erase_if(kept_, [this](uint32_t kept) { return rows_[kept].chunks == 0; });
  forgotten_ = 0;
}

bool Tableau::operator==(const Tableau& other) const {
  return std::ranges::equal(rows_, other.rows_, [&](const Row& own, const Row& theirs) {
    return (own.phase - theirs.phase) % 4 == 0 &&
           std::equal(words_of(own), words_of(own) + row_words_, other.words_of(theirs));
  });
}

// In a dense state x is a coin toss, so a mask takes the place of a branch.
inline void Tableau::apply(const Turn& turn, Row& row, Word* words) {
  Word& own = words[turn.word];
  const uint64_t x = own.x >> turn.pivot & 1, old_z = own.z >> turn.pivot & 1;
  uint64_t clashes = 0;
  for (const Turn::Others others : turn.others) {
    clashes ^= words[others.word].z & others.qubits;
    words[others.word].x ^= others.qubits & -x;
  }
  const uint64_t z = old_z ^ parity(clashes) ^ (x & turn.s);
  if ((x | z | old_z) == 0) return;

  own.x ^= (x ^ z) << turn.pivot;
  own.z ^= (old_z ^ x) << turn.pivot;
  row.phase += (x & turn.s) + 2 * (x & (z ^ turn.x));
  row.chunks |= turn.chunks;
}

void Tableau::multiply(Row& row, const Row& by) {
  const size_t size = chunk_words_;
  Word* const words = words_of(row);
  const Word* const others = words_of(by);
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
