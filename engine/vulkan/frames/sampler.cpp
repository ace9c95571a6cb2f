#include "engine/vulkan/frames/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "engine/frames/pieces.h"
#include "engine/frames/reference.h"
#include "kernels/vulkan/frames/steps.h"
#include "oplog/frames/walk.h"
#include "support/memory.h"

namespace ketseal::vulkan {
namespace {

using frames::kGroupShots;

// A device needs many more shots than a processor to be busy.
constexpr uint64_t kPieceScale = 256, kPieceShots = uint64_t{1} << 22;
constexpr uint64_t kMostWordBytes = uint64_t{1} << 29;
// One piece is formatted and delivered while the device makes the next.
constexpr unsigned kHostThreads = 2;
constexpr uint64_t kRowWordCost = 512;

class VulkanSampler final : public frames::Sampler {
 public:
  VulkanSampler(const frames::Job& job, Gpu& gpu)
      : gpu_(gpu),
        stop_(job.stop),
        turns_(job.tuning.dispatch_turns == 0 ? kFrameTurns : job.tuning.dispatch_turns),
        plan_(job.log, job.request),
        pieces_(plan_.shape, {job.tuning.piece_bytes * kPieceScale, kPieceShots}, kHostThreads, job.stop),
        draining_(gpu.queue) {
    const std::vector<uint64_t> entries = noise_entries(plan_);
    first_step_ = entries.size() * sizeof(uint64_t);
    const uint64_t input_bytes = first_step_ + turns_ * sizeof(FrameStep);
    const uint64_t room = std::min(gpu.tuning.shard_bytes,
                                   room_for_states(gpu.context.adapter(), gpu.context.allocated_bytes()) / 4);
    if (const uint64_t least = std::max(group_bytes(), input_bytes); least > room) {
      throw Error(
          ErrorKind::memory,
          fmt::format("this circuit needs a buffer of {}, and the device has room for {}",
                      format_bytes(static_cast<double>(least)), format_bytes(static_cast<double>(room))));
    }
    most_groups_ = std::max<uint64_t>(std::min(room, kMostWordBytes) / group_bytes(), 1);
    plan_.reference = frames::reference_row(job, plan_.shape);
    input_ = gpu.context.buffer(input_bytes, Memory::device);
    gpu.queue.write(input_, 0, std::as_bytes(std::span(entries)));
  }

  frames::Shape shape() const override { return plan_.shape; }
  unsigned slots() const override { return pieces_.slots(); }
  frames::Method method() const override { return frames::Method::frames; }

  void sample(const Batch& batch, const frames::Consumer& consumer) override {
    pieces_.run(
        batch, [this](const Batch& shots, std::byte* rows) { fill(shots, rows); }, consumer);
  }

 private:
  uint64_t group_bytes() const { return plan_.words.count * sizeof(uint64_t); }
  uint64_t padded_row_bytes() const { return plan_.row_words() * sizeof(uint32_t); }

  void fill(const Batch& piece, std::byte* rows) {
    const uint64_t row_bytes = plan_.shape.row_bytes(), padded_bytes = padded_row_bytes();
    const std::scoped_lock lock(device_);
    for (uint64_t number = 0; number < piece.blocks(most_groups_ * kGroupShots); ++number) {
      const Batch shots = piece.block(most_groups_ * kGroupShots, number);
      const std::byte* padded = launch(shots) + shots.first % kGroupShots * padded_bytes;
      for (uint64_t k = 0; k < shots.count; ++k, rows += row_bytes, padded += padded_bytes)
        std::memcpy(rows, padded, row_bytes);
    }
  }

  void make_room(uint64_t groups) {
    if (readback_.bytes >= groups * kGroupShots * padded_row_bytes()) return;
    gpu_.queue.drain();
    words_ = {};
    rows_ = {};
    readback_ = {};
    words_ = gpu_.context.buffer(groups * group_bytes(), Memory::device);
    rows_ = gpu_.context.buffer(groups * kGroupShots * padded_row_bytes(), Memory::device);
    readback_ = gpu_.context.buffer(rows_.bytes, Memory::readback);
  }

  // Gives the padded rows of the shots' groups, once the kernels have shown that they finished.
  const std::byte* launch(const Batch& shots) {
    const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
    const uint64_t first = shots.first / kGroupShots, groups = shots.blocks(kGroupShots);
    make_room(groups);
    gpu_.queue.clear(words_);
    FramesArguments arguments = {.seed_low = low(shots.seed),
                                 .seed_high = low(shots.seed >> 32),
                                 .first_low = low(first),
                                 .first_high = low(first >> 32),
                                 .groups = low(groups),
                                 .words = plan_.words.count,
                                 .clocks = low(plan_.clocks.clocks.size()),
                                 .channels = low(plan_.log.channels.size())};
    lay_out_steps(plan_, turns_, stop_, [&](std::span<const FrameStep> steps, uint64_t cost) {
      frames::heed(stop_);
      arguments.steps = low(steps.size());
      gpu_.queue.write(input_, first_step_, std::as_bytes(steps));
      gpu_.queue.run({.kernel = gpu_.kernel(kFrames),
                      .input = &input_,
                      .shard = &words_,
                      .groups = gpu_.groups_for(groups),
                      .group_cost = cost * gpu_.tuning.group_size},
                     arguments);
    });
    gpu_.queue.run({.kernel = gpu_.kernel(kFrameRows),
                    .shard = &words_,
                    .partner = &rows_,
                    .groups = gpu_.groups_for(2 * groups * plan_.row_words()),
                    .group_cost = kRowWordCost * gpu_.tuning.group_size},
                   FrameRowsArguments{low(groups), plan_.words.row, plan_.row_words()});
    gpu_.queue.copy(rows_, readback_, {0, 0, groups * kGroupShots * padded_row_bytes()});
    gpu_.queue.finish();
    return readback_.mapped.data();
  }

  Gpu& gpu_;
  std::stop_token stop_;
  uint32_t turns_;
  FramePlan plan_;
  frames::Pieces pieces_;
  uint64_t first_step_ = 0;  // In bytes of the input.
  uint64_t most_groups_ = 0;
  std::mutex device_;
  Buffer input_, words_, rows_, readback_;
  Draining draining_;
};

}  // namespace

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job, Gpu& gpu) {
  return std::make_unique<VulkanSampler>(job, gpu);
}

}  // namespace ketseal::vulkan
