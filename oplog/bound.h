#pragma once

#include "oplog/oplog.h"

namespace ketseal {

// The part of the error bound that follows from the op-log alone (specs/error-bound.md): a 2-norm distance
// for a static op-log, and a trace distance for a dynamic one. Finite, and the same bits on every machine.
double rounding_bound(const Oplog& log);

// The sum of the two parts, rounded up.
double total_bound(double rounding, double translation);

}  // namespace ketseal
