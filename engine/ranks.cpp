#include "engine/ranks.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace ketseal {

void check_rank_count(uint64_t ranks) {
  if (std::has_single_bit(ranks)) return;
  throw Error(ErrorKind::usage, fmt::format("found {} ranks, expected a power of two, such as {} or {}",
                                            ranks, std::bit_floor(ranks), 2 * std::bit_floor(ranks)));
}

ShardShape rank_shape(const Header& header, uint64_t ranks) {
  check_rank_count(ranks);
  const unsigned least_local = std::min(header.qubits, header.leaf_qubits() + 2);
  return {.qubits = header.qubits,
          .local_qubits = header.qubits - std::min(header.qubits - least_local, lowest_bit(ranks)),
          .low_qubits = header.leaf_qubits(),
          .side_by_side = true};
}

uint64_t ranks_in(const ShardShape& shape) {
  return bit(shape.qubits - shape.local_qubits);
}

std::vector<Stage> rank_stages(const Oplog& log, const ShardShape& shape) {
  if (!log.ops.empty()) return plan_stages(log.ops, 0, log.ops.size(), shape);
  return {{.positions = home_positions(shape.qubits), .local = low_bits(shape.local_qubits)}};
}

std::vector<Pass> rank_passes(const Oplog& log, const Stage& stage, size_t first, size_t last,
                              TileShape tiles) {
  tiles.within = stage.local;
  return plan_passes(log.ops, first, last, tiles);
}

}  // namespace ketseal
