#pragma once

#include <cstdint>

#include "oplog/temper/oplog.h"

namespace ketseal::temper {

// A small valid op-log for testing a device, the same for one seed on every machine. Its thresholds follow no
// physics. The seed's low bits choose among the cases that kernels treat apart: bit 0 a cubic lattice, bit 1
// a field with thresholds that all differ, and bit 2 given couplings.
Oplog random_oplog(uint64_t seed);

}  // namespace ketseal::temper
