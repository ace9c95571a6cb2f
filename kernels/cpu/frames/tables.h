#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/cpu/frames/effects.h"

// The effects of errors, laid out for the kernels.
namespace ketseal::cpu {

constexpr size_t kMaxDenseWords = 16;

// For short rows: a whole row for each outcome of each site, and then one of zeros for no outcome.
struct DenseTables {
  struct Site {
    uint32_t channel = 0;
    uint32_t first_word = 0;
  };

  size_t words = 0;                      // Of a row: a power of two.
  std::vector<std::vector<Site>> sites;  // Of each clock.
  std::vector<uint64_t> rows;
  std::vector<uint64_t> quiet_row;
};

// Nothing if the rows are long, or too many to stay in the caches.
std::optional<DenseTables> dense_tables(const FrameProgram& program, const Effects& effects);

// For long rows: the effects of each site, as one vector. Nearly all sites need no second.
struct SparseTables {
  static constexpr size_t kLanes = 8;
  struct alignas(32) Site {
    // Packed effects, but for the first, which has no causes and holds the two numbers below.
    std::array<uint32_t, kLanes> lanes = {};

    uint32_t channel() const { return lanes[0] >> (Effect::kCauseBits + 1); }
    bool goes_on() const { return (lanes[0] >> Effect::kCauseBits & 1) != 0; }
  };

  std::vector<std::vector<Site>> sites;     // Of each clock.
  std::vector<std::vector<uint32_t>> next;  // For each of those that goes on, its place in `more`.
  std::vector<Site> more;                   // Here one goes on in the one after it.
  std::vector<uint64_t> quiet_row;
  bool quiet_is_zero = false;
};

SparseTables sparse_tables(const Effects& effects);

}  // namespace ketseal::cpu
