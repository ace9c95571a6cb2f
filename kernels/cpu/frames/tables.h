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

// Nearly every site has a few effects, so a fixed number are applied without a branch.
struct SparseTables {
  static constexpr size_t kFixed = 6;
  struct alignas(32) Site {
    uint32_t channel = 0;
    uint32_t more = 0;  // Where its other effects start, or 0 if there are none.
    std::array<Effect, kFixed> effects = {};
  };

  std::vector<std::vector<Site>> sites;  // Of each clock.
  std::vector<Effect> more;              // Each site's end with one that has no cause.
  std::vector<uint64_t> quiet_row;
  bool quiet_is_zero = false;
};

SparseTables sparse_tables(const FrameProgram& program, const Effects& effects);

// What an effect does to its byte, by Picker::flips and then by Effect::code().
using ByteChanges = std::array<std::array<uint8_t, 256>, size_t{2} * kAnyOutcome>;
extern const ByteChanges kByteChanges;

}  // namespace ketseal::cpu
