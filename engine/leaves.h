#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "oplog/oplog.h"
#include "support/wide.h"

// Reading amplitudes and weights out of a leaf's bytes.
namespace ketseal {

inline bool is_zero(std::span<const std::byte> bytes) {
  return bytes.front() == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

// Weights at width 32 that add up to less than 2^64, as those of every unit state do.
struct SmallWeights {
  using Weight = uint64_t;
  static Weight from(const Wide& weight) { return static_cast<uint64_t>(weight.low); }
  Weight operator()(std::span<const std::byte> leaf, size_t at) const {
    const auto* parts = reinterpret_cast<const int32_t*>(leaf.data()) + 2 * at;
    return static_cast<uint64_t>(int64_t{parts[0]} * parts[0]) +
           static_cast<uint64_t>(int64_t{parts[1]} * parts[1]);
  }
};

inline Fixed amplitude_at(std::span<const std::byte> leaf, size_t at, uint32_t width) {
  if (width == 64) return reinterpret_cast<const Fixed*>(leaf.data())[at];
  const auto* parts = reinterpret_cast<const int32_t*>(leaf.data()) + 2 * at;
  return {parts[0], parts[1]};
}

struct AnyWeights {
  using Weight = Wide;
  uint32_t width;
  static Weight from(const Wide& weight) { return weight; }
  Weight operator()(std::span<const std::byte> leaf, size_t at) const {
    const auto [re, im] = amplitude_at(leaf, at, width);
    return {0, static_cast<Uint128>(Int128{re} * re) + static_cast<Uint128>(Int128{im} * im)};
  }
};

// Calls job(weigh) with the fastest of the two that holds the state's total weight.
template <class Job>
auto with_weights(uint32_t width, const Wide& total, const Job& job) {
  return width == 32 && total <= Int128{UINT64_MAX} ? job(SmallWeights{}) : job(AnyWeights{width});
}

}  // namespace ketseal
