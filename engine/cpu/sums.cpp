#include "engine/cpu/sums.h"

#include <algorithm>

#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

constexpr uint64_t kPiecesPerItem = 64;

// The terms that need one part, real or imaginary, of the products. Those whose signs agree inside a piece
// share their sum over it.
struct TermSet {
  std::vector<size_t> terms;
  std::vector<size_t> slot_of_term;
  std::vector<uint32_t> piece_signs;

  void add(size_t term, uint32_t signs) {
    const auto found = std::find(piece_signs.begin(), piece_signs.end(), signs);
    terms.push_back(term);
    slot_of_term.push_back(static_cast<size_t>(found - piece_signs.begin()));
    if (found == piece_signs.end()) piece_signs.push_back(signs);
  }
};

}  // namespace

std::vector<Wide> term_sums(const Machine& machine, const std::byte* state, uint64_t live, uint64_t flips,
                            std::span<const uint64_t> signs) {
  const uint64_t inside = low_bits(machine.addressing.piece_qubits());
  std::array<TermSet, 2> sets;
  for (size_t term = 0; term < signs.size(); ++term) {
    sets.at(count_bits(flips & signs[term]) % 2).add(term, static_cast<uint32_t>(signs[term] & inside));
  }
  // A Pauli string is Hermitian, so a piece and its partner add the same, and one of them is enough.
  const uint64_t halving = std::bit_floor(flips & ~inside);
  const uint64_t piece_bits = live & ~inside & ~halving;
  const uint64_t pieces = bit(count_bits(piece_bits)), per_item = std::min(pieces, kPiecesPerItem);
  const unsigned threads = machine.threads_for(pieces << kPieceQubits);

  std::vector<std::vector<Wide>> totals(threads, std::vector<Wide>(signs.size()));
  parallel_for(pieces / per_item, threads, [&](uint64_t item, unsigned worker) {
    std::vector<Wide> sums(signs.size());
    uint64_t index = deposit(item * per_item, piece_bits);
    for (uint64_t k = 0; k < per_item; ++k, index = next_subset(index, piece_bits)) {
      for (const bool imaginary : {false, true}) {
        const TermSet& set = sets.at(imaginary ? 1 : 0);
        if (set.terms.empty()) continue;
        const PiecePair pair{state + machine.addressing.offset(index),
                             state + machine.addressing.offset(index ^ (flips & ~inside)),
                             static_cast<uint32_t>(inside + 1), static_cast<uint32_t>(flips & inside),
                             imaginary};
        machine.kernels().signed_sums(pair, set.piece_signs, sums);
        for (size_t j = 0; j < set.terms.size(); ++j) {
          const Wide& sum = sums[set.slot_of_term[j]];
          totals[worker][set.terms[j]] += count_bits(index & signs[set.terms[j]]) % 2 == 0 ? sum : -sum;
        }
      }
    }
  });

  std::vector<Wide> results(signs.size());
  for (size_t term = 0; term < signs.size(); ++term) {
    for (const std::vector<Wide>& total : totals) results[term] += total[term] << (halving != 0 ? 1 : 0);
    // The real part of i^k * z is Re z, -Im z, -Re z or Im z.
    if (const unsigned k = count_bits(flips & signs[term]) % 4; k == 1 || k == 2)
      results[term] = -results[term];
  }
  return results;
}

std::vector<Wide> leaf_weights(const Machine& machine, const std::byte* state) {
  const Header& header = machine.log.header;
  const auto amplitudes = static_cast<uint32_t>(bit(machine.addressing.piece_qubits()));
  std::vector<Wide> weights(header.leaves());
  parallel_for(weights.size(), machine.threads_for(bit(header.qubits)), [&](uint64_t leaf, unsigned) {
    const uint32_t no_signs = 0;
    Wide total;
    for (uint64_t at = 0; at < bit(header.leaf_qubits()); at += amplitudes) {
      const std::byte* piece = state + machine.addressing.offset(leaf << header.leaf_qubits() | at);
      Wide weight;
      machine.kernels().signed_sums({piece, piece, amplitudes}, {&no_signs, 1}, {&weight, 1});
      total += weight;
    }
    weights[leaf] = total;
  });
  return weights;
}

}  // namespace ketseal::cpu
