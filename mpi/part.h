#pragma once

#include <cstdint>
#include <vector>

#include "engine/shards.h"
#include "oplog/oplog.h"

namespace ketseal::mpi {

// One rank's part of an op-log: an ordinary op-log on its shard, whose qubits are the local positions. Each
// gate is written for the positions of its stage, less the controls and selectors that the rank's number
// settles.
struct Part {
  Oplog log;
  std::vector<uint32_t> starts;  // For each op of the whole op-log, and for its end, the next op here.

  // The op of the whole op-log that this one stands for.
  uint64_t origin_of(uint64_t op) const;
};

Part part_for(unsigned rank, const Oplog& whole, const ShardShape& shape);

}  // namespace ketseal::mpi
