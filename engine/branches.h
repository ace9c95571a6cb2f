#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "engine/device.h"
#include "engine/snapshot.h"
#include "oplog/flow.h"

namespace ketseal {

// A state, where it stands, and the shots that share it, in rising order.
struct RunningBranch {
  State& state;
  const Cursor& cursor;
  std::span<const uint32_t> shots;
};

struct Walk {
  uint64_t seed = 0;
  uint64_t shots = 1;
  size_t max_copies = 0;
  // Takes each branch that has run to the end of the op-log.
  std::function<void(const RunningBranch&)> at_end;
  // If set, it is called between passes with the share of all shots' ops that is done, after about
  // `pause_work` amplitudes have been visited.
  std::function<void(const RunningBranch&, double done)> at_pause;
  uint64_t pause_work = 0;
  // If set, the walk goes on from here, and `load` fills a fresh state with the amplitudes.
  const Snapshot* resumed = nullptr;
  std::function<void(State&)> load;
};

// Runs the shots. Those that have seen the same outcomes share one state. Where they part, up to `max_copies`
// copies of the state wait their turn, and any other branch starts again from the first op. Throws the first
// fault of the lowest failing shot.
void run_branches(Device& device, const Oplog& log, const Walk& walk);

}  // namespace ketseal
