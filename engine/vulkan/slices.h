#pragma once

#include <cstddef>
#include <functional>

#include "engine/vulkan/sharded.h"

namespace ketseal::vulkan {

// A pause empties the queue and brings every qubit home, so it comes only after enough whole passes to take
// a good part of a second. This learns how many that is.
class Slicer {
 public:
  // Calls run(first, last) on ranges that cover the gates, and pause(next op) between them.
  void slice(const Sharded& state, const Oplog& log, size_t first, size_t last,
             const std::function<void(size_t, size_t)>& run, const std::function<void(size_t)>& pause);

 private:
  size_t passes_ = 1;
};

}  // namespace ketseal::vulkan
