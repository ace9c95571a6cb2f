#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "kernels/vulkan/frames/interface.h"
#include "kernels/vulkan/spirv.h"
#include "oplog/frames/draws.h"

// What the host makes of a frames op-log for frames.comp.
namespace ketseal::vulkan {

extern const Spirv kFrames, kFrameRows;

// Where a group's words start. Those of its clocks come first.
struct FrameWords {
  uint32_t flag = 0, hit = 0, frame = 0;
  uint32_t row = 0;
  uint32_t records = 0, record_count = 0;  // They take turns in these, which may be the row's.
  uint32_t count = 0;
};

struct FramePlan {
  // The op-log must outlive this.
  FramePlan(const frames::Oplog& log, frames::Request request);

  uint32_t row_words() const { return static_cast<uint32_t>((shape.bits() + 31) / 32); }

  const frames::Oplog& log;
  frames::Request request;
  frames::Totals totals;
  frames::Shape shape;
  frames::Clocks clocks;
  FrameWords words;
  std::vector<uint64_t> reference;  // The row that flips are counted from, which the engine sets.
};

// The entries of the clocks and the channels.
std::vector<uint64_t> noise_entries(const FramePlan& plan);

// Half of what the strictest driver allows all the loops of a kernel.
constexpr uint32_t kFrameTurns = 1U << 15;

// Gives the steps of one shot in stretches of about this many turns of the kernel's loops, so that neither
// memory nor a dispatch grows with a repeat. A stretch's cost is that of one invocation, in products.
using Stretch = std::function<void(std::span<const FrameStep> steps, uint64_t cost)>;
void lay_out_steps(const FramePlan& plan, uint32_t turns, const std::stop_token& stop,
                   const Stretch& stretch);

}  // namespace ketseal::vulkan
