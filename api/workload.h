#pragma once

#include <cstdint>

#include "engine/passes.h"
#include "oplog/oplog.h"

namespace ketseal {

// What an op-log's gates ask of a device, each gate counted once. Work on a state that still has qubits at 0
// counts as a fraction, since the devices skip the rest.
struct Workload {
  uint64_t gates = 0;
  uint64_t passes = 0;  // Over the device's tiles.
  double products_per_amplitude = 0;
  double bytes_moved = 0;  // Between the state and the tiles, both ways.
};

Workload workload_of(const Oplog& log, const TileShape& shape);

}  // namespace ketseal
