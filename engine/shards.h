#pragma once

#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

// A state in several pieces, such as buffers or ranks. The low bits of a position's index lie inside a shard,
// and the others number the shards. A gate can run when its targets are at local positions.
namespace ketseal {

struct ShardShape {
  unsigned qubits = 0;
  unsigned local_qubits = 0;  // At least 2, or all of them.
  unsigned low_qubits = 0;    // These never move, for long runs in memory; at most local_qubits - 2.
};

// Swaps the qubits at a local and a global position. For each two shards whose numbers differ only in the
// global bit, the lower one's amplitudes with the local bit set trade places with the other's that have it
// clear.
struct Exchange {
  unsigned local = 0;
  unsigned global = 0;
};

// Some exchanges, and then gates that need no more.
struct Stage {
  std::vector<Exchange> exchanges;
  size_t first = 0;
  size_t last = 0;
  std::vector<uint32_t> positions;  // Of each qubit, after the exchanges.
  uint64_t local = 0;               // The qubits at local positions.
};

// Cuts the gates from `first` up to `last` into the fewest stages. Qubit q is at position q before and after
// them all, for which a last stage may have no gates.
std::vector<Stage> plan_stages(const std::vector<Op>& ops, size_t first, size_t last,
                               const ShardShape& shape);

}  // namespace ketseal
