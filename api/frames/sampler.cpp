#include "api/frames/sampler.h"

#include <fmt/core.h>

#include <future>

#include "support/bits.h"
#include "support/error.h"
#include "support/wide.h"

namespace ketseal {
namespace {

JobSize size_of(const frames::Oplog& log, const frames::Totals& totals, const frames::Shape& shape,
                uint64_t shots) {
  constexpr double kStepsPerSecond = 2e11;  // A vector holds hundreds of shots.

  const uint64_t frame_bits = 2 * uint64_t{log.qubits} + totals.lookback + shape.bits();
  return {static_cast<double>(totals.steps) * static_cast<double>(shots) / kStepsPerSecond,
          frame_bits * shape.block_shots() / 8};
}

// Up to how many shots surely end within a moment. With 0, even the set-up may not.
uint64_t brief_shots(const frames::Oplog& log, const frames::Totals& totals) {
  constexpr uint64_t kQubits = 1024, kSteps = 1 << 16, kStepsOfAllShots = 1 << 26;
  const uint64_t steps = 1 + log.observables + totals.steps;
  return log.qubits <= kQubits && steps <= kSteps ? kStepsOfAllShots / steps : 0;
}

}  // namespace

shots::Columns columns_of(const frames::Shape& shape, ShotPart part) {
  if (part == ShotPart::detectors) return {.detectors = shape.detectors};
  if (part == ShotPart::observables) return {.observables = shape.observables};
  return {shape.measurements, shape.detectors, shape.observables};
}

shots::Rows rows_of(const frames::Piece& piece, const frames::Shape& shape, ShotPart part) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(piece.rows.data());
  return shots::whole_rows(bytes, piece.shots.count, shape.bits())
      .columns(part == ShotPart::observables ? shape.detectors : 0, columns_of(shape, part).bits());
}

void check_batch(const Batch& batch) {
  if (batch.first <= bit(63) && batch.count <= bit(63) - batch.first) return;
  throw Error(ErrorKind::usage,
              fmt::format("found {} shots from number {}, but every shot's number must be below 2^63",
                          batch.count, batch.first));
}

ShotSampler::ShotSampler(const frames::Oplog& log, const SamplerOptions& options, const Monitor& monitor)
    : log_(log),
      request_(options.request),
      totals_(frames::validate(log)),
      shape_(frames::shape_of(log, totals_, request_)),
      device_(
          open_device_for(options.device, size_of(log, totals_, shape_, options.expected_shots), monitor)) {
  watched(monitor, 1, 0, [this] { start(); });
}

void ShotSampler::stream(const Batch& batch, const frames::Consumer& consumer, const Monitor& monitor) {
  check_batch(batch);
  if (batch.count == 0) return;
  std::atomic<double> done = 0;
  const auto deliver = [&](const frames::Piece& piece) {
    if (consumer.deliver) consumer.deliver(piece);
    done = static_cast<double>(piece.shots.end() - batch.first) / static_cast<double>(batch.count);
  };
  watched(monitor, batch.count, done, [&] {
    if (!sampler_) start();
    sampler_->sample(batch, {consumer.prepare, deliver});
  });
}

void ShotSampler::fill(const Batch& batch, std::span<const ShotBuffer> buffers, const Monitor& monitor) {
  const auto row_size = [this](const ShotBuffer& buffer) {
    const shots::Columns columns = columns_of(shape_, buffer.part);
    return buffer.bit_packed ? columns.bytes() : columns.bits();
  };
  for (const ShotBuffer& buffer : buffers) {
    if (Int128{batch.count} * row_size(buffer) == buffer.bytes.size()) continue;
    throw Error(ErrorKind::usage, fmt::format("found a buffer of {} bytes, expected {} rows of {}",
                                              buffer.bytes.size(), batch.count, row_size(buffer)));
  }
  const auto copy = [&](const frames::Piece& piece) {
    for (const ShotBuffer& buffer : buffers) {
      const size_t size = row_size(buffer);
      const auto place =
          buffer.bytes.subspan((piece.shots.first - batch.first) * size, piece.shots.count * size);
      (buffer.bit_packed ? shots::pack : shots::unpack)(rows_of(piece, shape_, buffer.part), place);
    }
  };
  stream(batch, {.prepare = copy}, monitor);
}

void ShotSampler::start() {
  sampler_ = device_->start_sampler({.log = log_, .request = request_, .stop = stop_.get_token()});
  slots_ = sampler_->slots();
}

// One block, or the set-up, can take any time. So the work moves to another thread, and this one reports.
// Brief work takes less time than starting that thread.
void ShotSampler::watched(const Monitor& monitor, uint64_t shots, const std::atomic<double>& done,
                          const std::function<void()>& work) {
  if (stop_.stop_requested()) {
    sampler_.reset();  // It has been told to stop for good.
    stop_ = {};
  }
  if (!monitor.progress || shots <= brief_shots(log_, totals_)) return work();
  std::future<void> result = std::async(std::launch::async, work);
  try {
    bool finished = false;
    while (!finished) {
      finished = result.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
      if (!monitor.progress(done)) throw Error(ErrorKind::stopped, "stopped before the last shot");
    }
  } catch (...) {
    stop_.request_stop();
    result.wait();
    throw;
  }
  result.get();
}

}  // namespace ketseal
