#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "engine/device.h"
#include "engine/temper/replicas.h"

namespace ketseal::temper {

// A block that has begun.
struct Underway {
  uint32_t round = 0;  // Its next.
  Ladder ladder;
  std::vector<std::vector<Sums>> bin_ends;  // Its samples' sums at the end of each bin so far.
};

// Where a run stands. Any device can go on from it.
struct Snapshot {
  uint64_t finished_blocks = 0;
  std::vector<Underway> underway;  // The blocks that follow those.
};

// Whether a run of this job could have left it, as far as safety goes.
bool fits(const Snapshot& snapshot, const Job& job);

// These are called on the caller's thread, and may throw to end the run.
struct Observer {
  std::function<void(const Block&)> deliver;  // In order.
  // If set, called between rounds with the share of the work that is done.
  std::function<void(double done, const std::function<Snapshot()>& snapshot)> at_pause;
};

// Runs the job's blocks, from the start or from a snapshot. The host prepares them on `threads` threads.
void simulate(Device& device, const Job& job, const Observer& observer, unsigned threads, Snapshot from = {});

}  // namespace ketseal::temper
