#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "oplog/frames/draws.h"
#include "oplog/frames/oplog.h"

namespace ketseal::cpu {

// Among an outcome's flips, it stands for there being one.
constexpr uint8_t kAnyOutcome = 16;

// Finds a candidate's outcome with hardly a branch.
struct alignas(256) Picker {
  static constexpr unsigned kCellShift = 57;

  std::array<uint8_t, 64> guide = {};  // The first outcome that a choice with these highest bits can have.
  std::array<uint64_t, frames::kMaxOutcomes + 1> thresholds = {};
  std::array<uint8_t, frames::kMaxOutcomes + 1> flips = {};
  uint32_t clock = 0;

  // The number of outcomes, for none.
  size_t outcome(uint64_t choice) const {
    size_t k = guide[choice >> kCellShift];
    k += static_cast<size_t>(thresholds[k] <= choice);
    while (thresholds[k] <= choice) [[unlikely]]++ k;
    return k;
  }
};

// A clock, and what estimates its gaps from a logarithm.
struct FastClock {
  frames::Clock exact;
  uint32_t number = 0;
  uint64_t positions = 0;  // Of one group.
  double scale = 0;        // 1 / ln(1 - rate).

  double expected_candidates(uint64_t among) const {
    return static_cast<double>(among) * static_cast<double>(exact.rate) * 0x1p-32;
  }
};

// What the kernels need of one op-log and one request.
struct FrameProgram {
  // The op-log must outlive this.
  FrameProgram(const frames::Oplog& log, frames::Request request);

  const frames::Oplog& log;
  frames::Request request;
  frames::Totals totals;
  frames::Shape shape;
  std::vector<FastClock> clocks;
  std::vector<Picker> pickers;      // Of each channel.
  std::vector<bool> lost_gauge;     // Of each op: a reset overwrites its gauge words before they are read.
  std::vector<uint64_t> reference;  // The row that flips are counted from; zeros until the engine sets it.
};

}  // namespace ketseal::cpu
