#pragma once

#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

// A state in several pieces, such as buffers or ranks. Each qubit stands at some position, a bit of the index
// at which amplitudes are stored. The low positions lie inside a shard and are called local; the others
// number the shards. A gate can run when its targets are at local positions.
namespace ketseal {

struct ShardShape {
  unsigned qubits = 0;
  unsigned local_qubits = 0;  // At least 2, or all of them.
  unsigned low_qubits = 0;    // These never move, for long runs in memory; at most local_qubits - 2.
  // The shards work at the same time, on ops that begin from the starting state.
  bool side_by_side = false;
};

using Positions = std::vector<uint32_t>;  // Of each qubit.

// Qubit q at position q.
Positions home_positions(unsigned qubits);
// Moves each bit of an index, or of a mask of qubits, to its position.
uint64_t positions_of(uint64_t qubits, const Positions& positions);

// Swaps the qubits at two positions: the amplitudes that have only the one bit set trade places with those
// that have only the other.
struct Exchange {
  unsigned low = 0;
  unsigned high = 0;
};

// The fewest that lead from one placing to another, in order.
std::vector<Exchange> exchanges_between(Positions from, const Positions& to);

// Ops that need no exchange between them.
struct Stage {
  size_t first = 0;
  size_t last = 0;
  Positions positions;
  uint64_t local = 0;  // The qubits at local positions.
};

// Cuts the ops from `first` up to `last` into the fewest stages, and into more only where that keeps shards
// that work side by side from idling while the state fills up. Each is reached from the one before, and the
// first from home, by swapping some local positions with as many others, all at once.
std::vector<Stage> plan_stages(const std::vector<Op>& ops, size_t first, size_t last,
                               const ShardShape& shape);

// None, unless it is a gate.
uint64_t targets_of(const Op& op);

}  // namespace ketseal
