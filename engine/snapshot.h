#pragma once

#include <cstdint>
#include <vector>

#include "oplog/flow.h"
#include "oplog/job.h"

namespace ketseal {

enum class ShotStatus : uint8_t { waiting, running, finished };

// Where a run stands. With the amplitudes of its running shots, this is enough to finish it on any device.
// Shot 0's digest and amplitudes are not kept: once that shot has finished, a resumed run replays it last,
// and the cursor is that replay's when no shot is running.
struct Snapshot {
  Cursor cursor;
  std::vector<ShotStatus> shots;          // At least shot 0.
  std::vector<uint64_t> outcomes;         // Of the finished shots, in order, as Outcomes::data.
  std::vector<Expectation> expectations;  // Summed over the finished shots.
};

// Whether the engine can safely go on from here. It says nothing of whether the values are true.
bool fits(const Snapshot& snapshot, const Oplog& log, const Request& request);

}  // namespace ketseal
