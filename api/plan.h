#pragma once

#include <cstdint>

#include "oplog/oplog.h"

namespace ketseal {

// What a run over MPI would take on CPUs. Each gate counts once, as in a static op-log. Sizes are doubles,
// since a job that is only planned may be of any size.
struct Plan {
  uint64_t ranks = 1;  // Those that would hold a shard.
  double shard_bytes = 0;
  double memory_bytes = 0;      // An estimate of a rank's peak, shots and copies for branches aside.
  double checkpoint_bytes = 0;  // What rank 0 needs besides, while it saves or resumes.
  uint64_t passes = 0;          // Over a shard.
  uint64_t exchanges = 0;       // Each swaps one or more qubits between the ranks.
  double bytes_sent = 0;        // By all ranks together; exactly Traffic::bytes_for_gates.
};

double checkpoint_bytes(const Header& header);

// Allocates no state. Throws a usage error if there cannot be that many ranks.
Plan plan_run(const Oplog& log, uint64_t ranks);

}  // namespace ketseal
