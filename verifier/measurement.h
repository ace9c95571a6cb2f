#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <set>
#include <vector>

#include "oplog/draws.h"
#include "support/bits.h"
#include "verifier/state.h"

// Collapse, readout and likely outcomes, as specs/results.md has them.
namespace ketseal::verifier {

// The weights of the two outcomes of measuring `qubit`.
template <class Part>
std::array<Wide, 2> outcome_weights(const State<Part>& state, Qubit qubit) {
  const Wide of_one = sum_over(state, [&](uint64_t index, Amplitude<Part> a) {
    return (index & bit(qubit)) != 0 ? weight_of(a) : Wide();
  });
  return {total_weight(state) - of_one, of_one};
}

// Keeps the amplitudes in which `qubit` is `outcome`, shifted left, at the indices where it is `final_value`.
template <class Part>
void collapse(State<Part>& state, Qubit qubit, bool outcome, unsigned shift, bool final_value) {
  if (!state.holds(qubit)) {
    const Qubit spare = lowest_bit(state.size()) - 1;
    swap_qubits(state, spare, qubit);
    collapse(state, spare, outcome, shift, final_value);
    swap_qubits(state, spare, qubit);
    return;
  }
  in_chunks(state.size(), state.threads, [&](uint64_t first, uint64_t last) {
    for (uint64_t index = first; index < last; ++index) {
      if ((index & bit(qubit)) != 0) continue;
      Amplitude<Part>&at_zero = state.amplitudes[index], &at_one = state.amplitudes[index | bit(qubit)];
      const Amplitude<Part> kept = outcome ? at_one : at_zero;
      at_zero = at_one = {};
      (final_value ? at_one : at_zero) = Amplitude<Part>{kept.re << shift, kept.im << shift};
    }
  });
}

// Turns draws into indices of a state that has some weight.
template <class Part>
class Sampler {
 public:
  static constexpr uint64_t kStride = 128;

  explicit Sampler(const State<Part>& state)
      : state_(state), before_((state.size() + kStride - 1) / kStride + 1) {
    in_chunks(state.size(), state.threads, [&](uint64_t first, uint64_t last) {
      for (uint64_t index = first; index < last; ++index)
        before_[index / kStride + 1] += weight_of(state.amplitudes[index]);
    });
    const std::vector<Wide> slices =
        state.peers.gather(std::vector{std::accumulate(before_.begin(), before_.end(), Wide())});
    total_ = std::accumulate(slices.begin(), slices.end(), Wide());
    for (uint64_t peer = 0; peer < state.peers.number; ++peer) before_[0] += slices[peer];
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  // The first index whose running weight exceeds the draw's threshold, or 0 if it lies in another slice.
  uint64_t index_for(Uint128 block) const {
    const Wide limit = threshold(block, total_);
    if (limit < before_.front() || limit >= before_.back()) return 0;
    const auto start = std::upper_bound(before_.begin(), before_.end(), limit) - 1;
    Wide running = *start;
    for (uint64_t index = kStride * static_cast<uint64_t>(start - before_.begin());; ++index) {
      running += weight_of(state_.amplitudes[index]);
      if (running > limit) return state_.start() + index;
    }
  }

 private:
  const State<Part>& state_;
  std::vector<Wide> before_;  // The weight below each multiple of kStride in the slice, and below its end.
  Wide total_;
};

// The indices that agree with `index` in the measured qubits. It is 0 in the others.
struct Marginal {
  Wide weight;
  uint64_t index = 0;
  bool operator<(const Marginal& other) const {
    return weight != other.weight ? weight > other.weight : index < other.index;
  }
};

// The `count` heaviest values of the `measured` qubits, heaviest first.
template <class Part>
std::set<Marginal> heaviest(const State<Part>& state, uint64_t measured, size_t count) {
  const uint64_t inner = measured % state.size(), unmeasured = (state.size() - 1) & ~measured;
  std::set<Marginal> best;
  const auto offer = [&](const Marginal& marginal) {
    if (marginal.weight > 0 && (best.size() < count || marginal < *best.rbegin())) best.insert(marginal);
    if (best.size() > count) best.erase(std::prev(best.end()));
  };

  std::vector<Wide> weights(std::min(bit(count_bits(inner)), kChunk));
  for (uint64_t first = 0; first < bit(count_bits(inner)); first += weights.size()) {
    uint64_t index = deposit(first, inner);
    for (Wide& weight : weights) {
      weight = {};
      uint64_t rest = 0;
      do {
        weight += weight_of(state.amplitudes[index | rest]);
        rest = next_subset(rest, unmeasured);
      } while (rest != 0);
      index = next_subset(index, inner);
    }
    state.peers.add_up(std::span(weights), ~(measured / state.size()));
    index = deposit(first, inner);
    for (const Wide& weight : weights) {
      offer({weight, (state.start() & measured) | index});
      index = next_subset(index, inner);
    }
  }

  std::vector<Marginal> own(best.begin(), best.end());
  own.resize(count);
  for (const Marginal& marginal : state.peers.gather(own)) offer(marginal);
  return best;
}

}  // namespace ketseal::verifier
