#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "oplog/temper/ladder.h"

// The way into a device's form of a block, and out of it. `block` is one Batch::block(kBlockSamples, number).
namespace ketseal::temper {

// By axis, the samples whose bond to the next site is -1.
std::array<uint32_t, 4> negative_bonds(const Oplog& log, const Batch& block, uint32_t site);
std::vector<Link> links_of(const Oplog& log, const Batch& block);
Ladder starting_ladder(const Oplog& log, const Batch& block);
// Whether its lists have the lengths that this op-log gives them.
bool fits(const Ladder& ladder, const Oplog& log);
// Of one block's links and ladder.
uint64_t block_bytes(const Oplog& log);

// By temperature, over the block's samples.
std::vector<Sums> summed(const Records& records, const Batch& block);
// `bin_ends` holds summed() as it was at the end of each bin.
Block results_of(const Oplog& log, const Batch& block, const Ladder& ladder,
                 const std::vector<std::vector<Sums>>& bin_ends);

// Whether each temperature's thresholds ignore the spin, and are all one once a flip costs nothing. They are
// without a field, and kernels then compare with fewer.
bool thresholds_alike(const Oplog& log);

}  // namespace ketseal::temper
