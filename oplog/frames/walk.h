#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "oplog/frames/oplog.h"
#include "support/error.h"

namespace ketseal::frames {

inline void heed(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::stopped, "sampling was stopped");
}

// The ops that one shot runs, in order, less `repeat` and `end`.
class Walk {
 public:
  Walk(std::span<const Op> ops, const std::stop_token& stop) : ops_(ops), stop_(stop) {}

  // Null after the last.
  const Op* next() {
    while (next_ < ops_.size()) {
      const Op& op = ops_[next_++];
      if (op.kind < Kind::repeat) return &op;
      if (op.kind == Kind::repeat) {
        loops_.push_back({next_, op.number});
      } else if (--loops_.back().trips == 0) {
        loops_.pop_back();
      } else {
        heed(stop_);
        next_ = loops_.back().start;
      }
    }
    return nullptr;
  }

 private:
  struct Loop {
    size_t start = 0;
    uint64_t trips = 0;  // Those left, this one included.
  };

  std::span<const Op> ops_;
  const std::stop_token& stop_;
  size_t next_ = 0;
  std::vector<Loop> loops_;
};

}  // namespace ketseal::frames
