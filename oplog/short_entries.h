#pragma once

#include <cstdint>

// At width 32 a short part of an entry is 0, ±1, or an odd multiple of 2^-24 between them. A float holds it,
// and its product with an amplitude's part below 2^23 is never a tie. No rule of the format depends on this.
namespace ketseal {

constexpr int kShortZeros = 6;

constexpr bool is_short(int64_t part) {
  constexpr int64_t kOne = int64_t{1} << 30, kUnit = int64_t{1} << kShortZeros;
  return part >= -kOne && part <= kOne && (part % kOne == 0 || (part & (2 * kUnit - 1)) == kUnit);
}

}  // namespace ketseal
