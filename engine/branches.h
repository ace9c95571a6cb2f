#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "engine/device.h"
#include "oplog/flow.h"

namespace ketseal {

// Takes a state that has run to the end of the op-log, with the shots that share it, in rising order.
using BranchEnd = std::function<void(State&, const Cursor&, std::span<const uint32_t> shots)>;

// Runs the shots below `shots`. Those that have seen the same outcomes share one state. Where they part, up
// to `max_copies` copies of the state wait their turn, and any other branch starts again from the first op.
// Throws the first fault of the lowest failing shot.
void run_branches(Device& device, const Oplog& log, uint64_t seed, uint64_t shots, size_t max_copies,
                  const BranchEnd& at_end);

}  // namespace ketseal
