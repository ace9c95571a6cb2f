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
  const Wide of_one = sum_over(state, [&](uint64_t index) {
    return (index & bit(qubit)) != 0 ? weight_of(state.amplitudes[index]) : Wide();
  });
  return {total_weight(state) - of_one, of_one};
}

// Keeps the amplitudes in which `qubit` is `outcome`, shifted left, at the indices where it is `final_value`.
template <class Part>
void collapse(State<Part>& state, Qubit qubit, bool outcome, unsigned shift, bool final_value) {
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
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  // The first index whose running weight exceeds the draw's threshold.
  uint64_t index_for(Uint128 block) const {
    const Wide limit = threshold(block, before_.back());
    const auto start = std::upper_bound(before_.begin(), before_.end(), limit) - 1;
    Wide running = *start;
    for (uint64_t index = kStride * static_cast<uint64_t>(start - before_.begin());; ++index) {
      running += weight_of(state_.amplitudes[index]);
      if (running > limit) return index;
    }
  }

 private:
  const State<Part>& state_;
  std::vector<Wide> before_;  // The weight below each multiple of kStride, and last of all the total.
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
  const uint64_t unmeasured = (state.size() - 1) & ~measured;
  std::set<Marginal> best;
  uint64_t index = 0;
  do {
    Marginal marginal = {.index = index};
    uint64_t rest = 0;
    do {
      marginal.weight += weight_of(state.amplitudes[index | rest]);
      rest = next_subset(rest, unmeasured);
    } while (rest != 0);

    if (marginal.weight > 0 && (best.size() < count || marginal < *best.rbegin())) best.insert(marginal);
    if (best.size() > count) best.erase(std::prev(best.end()));
    index = next_subset(index, measured);
  } while (index != 0);
  return best;
}

}  // namespace ketseal::verifier
