#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>

#include "oplog/frames/oplog.h"

namespace ketseal::frames {

// Tables of what each error flips serve only on the CPU, and only where no output is random but for noise and
// the op-log has no `otherwise`. Elsewhere frames do.
enum class Method : uint8_t { fastest, frames, tables, sparse_tables };

// No field changes a result; tests force each path, and the sizes small.
struct Tuning {
  Method method = Method::fastest;
  uint64_t piece_bytes = uint64_t{1} << 17;  // What a piece aims for. It is never less than a block.
  uint32_t dispatch_turns = 0;               // Of a Vulkan kernel's loop; 0 for the default.
};

// For Device::start_sampler(). The op-log and the device must outlive the sampler.
struct Job {
  const Oplog& log;
  Request request;
  Tuning tuning = {};
  std::stop_token stop = {};  // A request ends the set-up or sample() with a `stopped` error.
};

// Some consecutive shots. A batch is cut into pieces only at multiples of Shape::block_shots().
struct Piece {
  Batch shots;
  std::span<const std::byte> rows;  // Their canonical bytes, which last until it has been delivered.
  unsigned slot = 0;                // Below Sampler::slots(). No other piece has it until this is delivered.
};

// Either may be empty, and either may throw to end the batch. Both are called on any thread.
struct Consumer {
  // For several pieces at once and in any order: format and hash here, into buffers of the piece's slot.
  std::function<void(const Piece&)> prepare;
  // For one piece at a time and in order, while later pieces are sampled.
  std::function<void(const Piece&)> deliver;
};

// Keeps its set-up from batch to batch, and takes one batch at a time.
class Sampler {
 public:
  virtual ~Sampler() = default;

  virtual Shape shape() const = 0;
  virtual unsigned slots() const = 0;
  // Memory does not grow with the batch.
  virtual void sample(const Batch& batch, const Consumer& consumer) = 0;
  // What made the latest batch: never `fastest` after one.
  virtual Method method() const = 0;
};

}  // namespace ketseal::frames
