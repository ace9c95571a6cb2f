#pragma once

#include <cstdint>

#include "compiler/pieces.h"

namespace ketseal {

// Orders a segment into nested runs that share few targets, and merges its terms into tables. Qubits outside
// `live` are still 0, and are brought in late; `live` grows by the segment's targets.
Segment schedule(Segment segment, uint32_t qubits, unsigned max_selectors, uint64_t& live);

}  // namespace ketseal
