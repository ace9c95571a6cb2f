#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "support/wide.h"

namespace ketseal::verifier {

// The processes that share one replay; by default this one alone. All of them take the same steps, and all
// that passes between them goes through `swap_bytes`.
struct Peers {
  uint64_t number = 0;
  uint64_t count = 1;  // A power of two.
  // Replaces the bytes with as many from `peer`, which makes the same call with this one's number.
  std::function<void(uint64_t peer, std::span<std::byte> bytes)> swap_bytes;

  template <class Value>
  void trade(uint64_t peer, std::span<Value> values) const {
    swap_bytes(peer, std::as_writable_bytes(values));
  }

  // Every peer's values, in the peers' order. Each gives as many.
  template <class Value>
  std::vector<Value> gather(std::vector<Value> values) const {
    for (uint64_t step = 1; step < count; step *= 2) {
      std::vector<Value> theirs = values;
      trade(number ^ step, std::span(theirs));
      values.insert((number & step) != 0 ? values.begin() : values.end(), theirs.begin(), theirs.end());
    }
    return values;
  }

  // Sums each value over the peers whose numbers differ from this one's only in the bits of `among`.
  template <class Value>
  void add_up(std::span<Value> values, uint64_t among = UINT64_MAX) const {
    for (uint64_t step = 1; step < count; step *= 2) {
      if ((among & step) == 0) continue;
      std::vector<Value> theirs(values.begin(), values.end());
      trade(number ^ step, std::span(theirs));
      for (size_t k = 0; k < values.size(); ++k) values[k] += theirs[k];
    }
  }

  Wide sum(Wide value) const {
    add_up(std::span(&value, 1));
    return value;
  }

  bool all(bool holds) const { return sum(holds ? 0 : 1) == 0; }
};

}  // namespace ketseal::verifier
