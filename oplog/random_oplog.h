#pragma once

#include <cstdint>

#include "oplog/oplog.h"

namespace ketseal {

struct RandomOplogShape {
  uint32_t qubits = 1;
  uint32_t width = 32;
  uint32_t ops = 0;      // About this many.
  bool wild = false;     // Some entries are extreme, so that an overflow is likely.
  bool dynamic = false;  // With measurements, resets, classical ops and blocks.
};

// A valid op-log for testing a device, the same for one seed on every machine. It has every shape of gate,
// with controls and selectors, ties, and the forms that kernels treat apart: shears, flips, moves and real
// matrices.
Oplog random_oplog(const RandomOplogShape& shape, uint64_t seed);

}  // namespace ketseal
