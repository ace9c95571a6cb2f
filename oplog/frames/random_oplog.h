#pragma once

#include <cstdint>

#include "oplog/frames/oplog.h"

namespace ketseal::frames {

struct RandomOptions {
  uint32_t qubits = 5;  // At least 2.
  uint32_t ops = 40;
  // No `otherwise`, and every output is certain but for noise, so that tables of errors can serve.
  bool linear = false;
};

// A valid op-log that depends on its arguments alone. It reads sweep bits 0 to 3.
Oplog random_oplog(uint64_t seed, const RandomOptions& options);

}  // namespace ketseal::frames
