#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <type_traits>

#include "oplog/oplog.h"
#include "support/bits.h"
#include "verifier/state.h"

// specs/arithmetic.md in plain code.
namespace ketseal::verifier {

// Holds any product of two parts, and any row's sum.
template <class Part>
using Double = std::conditional_t<sizeof(Part) == 4, int64_t, Int128>;

// fx64 at width 32 and fx128 at width 64: the product in units of 2^-(width - 2), with ties going up.
template <class Part>
Double<Part> fx(Part a, Part b) {
  constexpr unsigned kFractionBits = State<Part>::kWidth - 2;
  constexpr Double<Part> kHalf = Double<Part>{1} << (kFractionBits - 1);
  return (Double<Part>{a} * b + kHalf) >> kFractionBits;
}

// Multiplies the groups of amplitudes numbered `first` up to `last` by their matrices. A group is the kSide
// indices that differ only in the targets. False if a part does not fit.
template <size_t kSide, class Part>
bool multiply_groups(State<Part>& state, const Gate& gate, uint64_t others, uint64_t first, uint64_t last) {
  std::array<uint64_t, kSide> offsets{};
  for (size_t row = 0; row < kSide; ++row) {
    for (size_t k = 0; k < gate.targets.size(); ++k) offsets[row] |= ((row >> k) & 1) << gate.targets[k];
  }
  const uint64_t controls = mask_of(gate.controls) % state.size(), start = state.start();

  bool fits = true;
  uint64_t rest = deposit(first, others);
  for (uint64_t group = first; group < last; ++group, rest = next_subset(rest, others)) {
    const uint64_t base = rest | controls;
    const Fixed* matrix = &gate.entries[gather(start | base, gate.selectors) * kSide * kSide];
    std::array<Amplitude<Part>, kSide> inputs;
    for (size_t column = 0; column < kSide; ++column)
      inputs[column] = state.amplitudes[base | offsets[column]];

    for (size_t row = 0; row < kSide; ++row) {
      Double<Part> re = 0, im = 0;
      for (size_t column = 0; column < kSide; ++column) {
        const Fixed& entry = matrix[row * kSide + column];
        const Amplitude<Part> m = {static_cast<Part>(entry.re), static_cast<Part>(entry.im)},
                              a = inputs[column];
        re += fx(m.re, a.re) - fx(m.im, a.im);
        im += fx(m.re, a.im) + fx(m.im, a.re);
      }
      const Amplitude<Part> output = {static_cast<Part>(re), static_cast<Part>(im)};
      if (output.re != re || output.im != im) fits = false;
      state.amplitudes[base | offsets[row]] = output;
    }
  }
  return fits;
}

// Applies a gate whose targets the slice holds. False if it overflows here.
template <class Part>
bool apply_to_slice(State<Part>& state, const Gate& gate) {
  const uint64_t outer_controls = mask_of(gate.controls) & ~(state.size() - 1);
  if ((state.start() & outer_controls) != outer_controls) return true;
  const uint64_t others = (state.size() - 1) & ~mask_of(gate.targets) & ~mask_of(gate.controls);
  const std::array by_targets = {multiply_groups<1, Part>, multiply_groups<2, Part>,
                                 multiply_groups<4, Part>};
  std::atomic<bool> fits = true;
  in_chunks(bit(count_bits(others)), state.threads, [&](uint64_t first, uint64_t last) {
    if (!by_targets[gate.targets.size()](state, gate, others, first, last)) fits = false;
  });
  return fits;
}

inline Gate with_qubits_swapped(Gate gate, Qubit a, Qubit b) {
  for (std::vector<Qubit>* qubits : {&gate.targets, &gate.controls, &gate.selectors}) {
    for (Qubit& qubit : *qubits) qubit = qubit == a ? b : qubit == b ? a : qubit;
  }
  return gate;
}

// False if the gate overflows, which leaves the state meaningless. A target that numbers the peers trades
// places with a qubit of the slices for the length of the gate.
template <class Part>
bool apply_gate(State<Part>& state, const Gate& gate) {
  const auto outer = std::ranges::find_if(gate.targets, [&](Qubit target) { return !state.holds(target); });
  if (outer == gate.targets.end()) return state.peers.all(apply_to_slice(state, gate));
  const Qubit spare = lowest_bit(std::bit_floor((state.size() - 1) & ~mask_of(gate.targets)));
  swap_qubits(state, spare, *outer);
  const bool fits = apply_gate(state, with_qubits_swapped(gate, spare, *outer));
  swap_qubits(state, spare, *outer);
  return fits;
}

}  // namespace ketseal::verifier
