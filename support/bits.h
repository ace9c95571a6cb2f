#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace ketseal {

constexpr uint64_t bit(unsigned position) {
  return uint64_t{1} << position;
}

// The lowest `count` bits, for a count of up to 64.
constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : bit(count) - 1;
}

constexpr unsigned count_bits(uint64_t mask) {
  return static_cast<unsigned>(std::popcount(mask));
}

constexpr unsigned lowest_bit(uint64_t mask) {
  return static_cast<unsigned>(std::countr_zero(mask));
}

constexpr uint64_t mask_of(std::span<const uint32_t> positions) {
  uint64_t mask = 0;
  for (const uint32_t position : positions) mask |= bit(position);
  return mask;
}

// Spreads the low bits of `value` over the set bits of `mask`.
constexpr uint64_t deposit(uint64_t value, uint64_t mask) {
  uint64_t result = 0;
  for (; mask != 0 && value != 0; mask &= mask - 1, value >>= 1) result |= (value & 1) << lowest_bit(mask);
  return result;
}

// Packs the bits of `value` that `mask` names into the low bits.
constexpr uint64_t extract(uint64_t value, uint64_t mask) {
  uint64_t result = 0;
  for (unsigned k = 0; mask != 0; mask &= mask - 1, ++k) result |= ((value >> lowest_bit(mask)) & 1) << k;
  return result;
}

// Bit k of the result is bit positions[k] of `value`.
constexpr uint64_t gather(uint64_t value, std::span<const uint32_t> positions) {
  uint64_t result = 0;
  for (size_t k = 0; k < positions.size(); ++k) result |= ((value >> positions[k]) & 1) << k;
  return result;
}

// The subset of `mask` that follows `subset` in rising order; 0 after the last.
constexpr uint64_t next_subset(uint64_t subset, uint64_t mask) {
  return (subset - mask) & mask;
}

}  // namespace ketseal
