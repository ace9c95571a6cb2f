#pragma once

#include <cstdint>
#include <vector>

#include "certs/run_statement.h"
#include "engine/device.h"

namespace ketseal {

// The amplitudes that ranks have sent to one another, over all ranks.
struct Traffic {
  uint64_t ranks = 1;  // Those that hold a shard.
  uint64_t bytes_for_gates = 0;
  uint64_t bytes_for_results = 0;  // For collapses, observables and likely outcomes.
};

// The devices of several ranks as one, opened for one op-log.
class SpreadDevice : public Device {
 public:
  // What probe_for_run() gives on each rank.
  virtual std::vector<ProbedImplementation> probe_ranks() = 0;
  virtual Traffic traffic() const = 0;
};

}  // namespace ketseal
