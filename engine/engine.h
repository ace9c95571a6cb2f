#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/device.h"
#include "engine/snapshot.h"
#include "oplog/job.h"
#include "support/files.h"

namespace ketseal {

// A moment between two passes, at which a run can be watched, saved, or stopped by an exception.
struct Pause {
  double done = 0;  // Roughly, the share of the run that is behind it.
  State& state;     // Of the running shots.
  std::function<Snapshot()> snapshot;
};

struct EngineOptions {
  unsigned threads = 1;  // For the work on the host.
  // How many copies of the state may wait for their branch, memory allowing. Other branches are replayed.
  size_t max_copies = 64;
  // Called once with the state that the digest covers.
  std::function<void(State&)> inspect;
  // If set, it is called at the first pause after each `pause_work` amplitudes visited.
  std::function<void(const Pause&)> at_pause;
  uint64_t pause_work = uint64_t{1} << 20;
  // If set, the run goes on from this snapshot, which fits(). `load` puts its amplitudes into a fresh state.
  const Snapshot* resumed = nullptr;
  std::function<void(State&)> load;
};

// Runs the op-log on the device and answers the request.
Results simulate(Device& device, const Oplog& log, const Request& request, const EngineOptions& options);

// Calls visit(amplitudes) with the whole state in source order, idle qubits included, piece by piece.
void read_in_source_order(State& state, const Header& header,
                          const std::function<void(std::span<const Fixed>)>& visit);

}  // namespace ketseal
