#pragma once

#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

namespace ketseal {

// Gates in a row whose targets all lie among a few qubits, so that the state falls into independent tiles.
struct Pass {
  size_t first = 0;
  size_t last = 0;
  uint64_t tile = 0;  // The qubits that vary inside a tile.
};

struct TileShape {
  uint64_t within = 0;  // The qubits that a tile may use; they include every target.
  unsigned qubits = 0;  // How many of them it has, if there are that many.
  unsigned low_qubits =
      0;  // The lowest of them are in every tile, for long runs in memory; at most qubits - 2.
  size_t max_ops = SIZE_MAX;
};

// Cuts the gates from `first` up to `last` into the fewest passes, in order. Any other op lies between
// passes. A tile with room to spare is filled with the lowest other qubits.
std::vector<Pass> plan_passes(const std::vector<Op>& ops, size_t first, size_t last, const TileShape& shape);

}  // namespace ketseal
