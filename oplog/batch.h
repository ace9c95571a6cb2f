#pragma once

#include <algorithm>
#include <cstdint>

// A frames op-log makes numbered shots, and a temper op-log numbered disorder samples. Each depends on the
// seed and its number alone, so machines can split a run and a verifier can replay any part of it.
namespace ketseal {

struct Batch {
  uint64_t seed = 0;
  uint64_t first = 0;
  uint64_t count = 0;

  uint64_t end() const { return first + count; }  // At most 2^63.

  // Blocks start at the multiples of `size`, so only the first and the last can be short.
  uint64_t blocks(uint64_t size) const { return count == 0 ? 0 : (end() - 1) / size - first / size + 1; }
  Batch block(uint64_t size, uint64_t number) const {
    const uint64_t start = (first / size + number) * size, from = std::max(start, first);
    return {seed, from, std::min(start + size, end()) - from};
  }

  friend bool operator==(const Batch&, const Batch&) = default;
};

}  // namespace ketseal
