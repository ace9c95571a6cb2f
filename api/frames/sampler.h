#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "api/devices.h"
#include "api/monitor.h"
#include "engine/frames/sampler.h"
#include "oplog/shots/format.h"

namespace ketseal {

// Which bits of each shot.
enum class ShotPart { all, detectors, observables };

shots::Columns columns_of(const frames::Shape& shape, ShotPart part);
shots::Rows rows_of(const frames::Piece& piece, const frames::Shape& shape, ShotPart part);

// Throws a usage error if the batch goes past shot 2^63.
void check_batch(const Batch& batch);

// Takes a row for each shot, with no gaps.
struct ShotBuffer {
  std::span<uint8_t> bytes;
  ShotPart part = ShotPart::all;
  bool bit_packed = true;  // As the format b8 is. Otherwise each bit takes a byte, 0 or 1.
};

struct SamplerOptions {
  frames::Request request;
  DeviceOptions device;
  uint64_t expected_shots = 0;  // From which the device "auto" is chosen.
};

// An op-log set up on a device, for any number of batches, one at a time. A shot depends on the seed and its
// number alone. The op-log must outlive it.
//
// Each call that is not brief heeds Monitor::progress, and the sampler is still good after it has been
// stopped.
class ShotSampler {
 public:
  ShotSampler(const frames::Oplog& log, const SamplerOptions& options, const Monitor& monitor = {});

  const frames::Shape& shape() const { return shape_; }
  Device& device() { return *device_; }
  // A Piece's slot is below this.
  unsigned slots() const { return slots_; }

  // Streams the shots in constant memory.
  void stream(const Batch& batch, const frames::Consumer& consumer, const Monitor& monitor = {});
  // Throws a usage error unless each buffer has just the room for the batch.
  void fill(const Batch& batch, std::span<const ShotBuffer> buffers, const Monitor& monitor = {});

 private:
  void start();
  void watched(const Monitor& monitor, uint64_t shots, const std::atomic<double>& done,
               const std::function<void()>& work);

  const frames::Oplog& log_;
  frames::Request request_;
  frames::Totals totals_;
  frames::Shape shape_;
  std::unique_ptr<Device> device_;
  std::stop_source stop_;
  std::unique_ptr<frames::Sampler> sampler_;
  unsigned slots_ = 0;
};

}  // namespace ketseal
