#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/device.h"
#include "oplog/job.h"

// What follows from the weights of a finished state.
namespace ketseal {

struct WeighedState {
  State& state;
  const Header& header;
  std::vector<Wide> running;  // The weight before each leaf, and then the total.

  const Wide& total() const { return running.back(); }
};

WeighedState weigh(State& state, const Header& header);

// The index that each shot's readout draws.
std::vector<uint64_t> draw_indices(const WeighedState& weighed, uint64_t seed,
                                   std::span<const uint32_t> shots, unsigned threads);

// `bits` are the classical bits before the readout.
std::vector<LikelyOutcome> likely_outcomes(const WeighedState& weighed, std::span<const uint64_t> bits,
                                           uint32_t count, unsigned threads);

}  // namespace ketseal
