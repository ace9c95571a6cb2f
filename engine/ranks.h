#pragma once

#include <cstdint>
#include <vector>

#include "engine/passes.h"
#include "engine/shards.h"

// How a state is shared among ranks, for running a job and for sizing one. Each rank holds one shard. The
// qubits inside a leaf never move, so ranks trade whole leaves, and hash and weigh them wherever they lie.
namespace ketseal {

// Throws a usage error unless the number is a power of two.
void check_rank_count(uint64_t ranks);

// Each shard has at least four leaves, so a small state goes to fewer ranks than are offered.
ShardShape rank_shape(const Header& header, uint64_t ranks);
uint64_t ranks_in(const ShardShape& shape);

// The stages of a whole op-log, and at least one. A run starts at the first one's positions, and its qubits
// never go home.
std::vector<Stage> rank_stages(const Oplog& log, const ShardShape& shape);

// The passes of one stage, or of a part of it, on a device with such tiles. They hold only gates.
std::vector<Pass> rank_passes(const Oplog& log, const Stage& stage, size_t first, size_t last,
                              TileShape tiles);

}  // namespace ketseal
