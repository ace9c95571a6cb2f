#pragma once

#include <memory>

#include "engine/cpu/program.h"
#include "engine/device.h"

namespace ketseal::cpu {

// The amplitudes of one cache line, from `index` on.
struct Spot {
  uint64_t index = 0;
  std::array<uint64_t, kMaxLanes> words{};
};

// The only one of the starting state.
Spot first_spot(const Header& header);

// A whole state, which is 0 outside the spots.
std::unique_ptr<State> start_state(const Machine& machine, std::span<const Spot> spots);

}  // namespace ketseal::cpu
