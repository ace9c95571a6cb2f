#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "kernels/cpu/frames/program.h"

namespace ketseal::cpu {

// A bit of the row, which an outcome flips if an odd number of these causes are among its Picker::flips.
struct Effect {
  static constexpr int kCauseBits = 5;
  static constexpr uint32_t kOddCauses = 0x96696996;  // Bit k is the parity of k.

  uint32_t packed = 0;

  static Effect of(uint32_t bit, uint32_t causes) { return {bit << kCauseBits | causes}; }
  uint32_t bit() const { return packed >> kCauseBits; }
  uint32_t causes() const { return packed % (1U << kCauseBits); }
  bool follows(uint32_t flips) const { return (kOddCauses >> (packed & flips) & 1) != 0; }
};

// What each error does to the row, site by site.
struct Effects {
  struct Site {
    uint32_t channel = 0;
    uint32_t first = 0;
    uint32_t count = 0;
  };

  std::vector<std::vector<Site>> sites;  // Of each clock.
  std::vector<Effect> effects;
  std::vector<uint64_t> quiet_row;  // That of a shot with no error.

  std::span<const Effect> of(const Site& site) const {
    return std::span(effects).subspan(site.first, site.count);
  }
};

// One pass from the last op to the first. It gives nothing if a row is no sum of effects, because a gauge
// word reaches it or the op-log has an `otherwise`, or if there are too many effects to be worth keeping.
std::optional<Effects> find_effects(const FrameProgram& program, const std::stop_token& stop);

}  // namespace ketseal::cpu
