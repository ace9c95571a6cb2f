#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/storage.h"
#include "engine/passes.h"
#include "kernels/cpu/kernels.h"

namespace ketseal::cpu {

// Gates that run on one block after another of a tile.
struct Group {
  size_t first = 0;
  uint64_t block = 0;    // The qubits that vary inside a block.
  uint64_t targets = 0;  // Those that the gates act on.
  std::vector<Step> steps;
  std::vector<size_t> rows;
};

// A pass, ready to run: the state falls into tiles, which stay in cache while each group sweeps them.
struct Program {
  uint64_t tile = 0;
  std::vector<Group> groups;
  std::vector<size_t> lines;  // The cache lines of a tile, where they are worth prefetching.

  size_t bytes() const;
};

// All that is fixed for the states of one op-log.
struct Machine {
  const Oplog& log;
  Addressing addressing;
  InstructionSet instructions;
  unsigned threads = 1;
  TileShape tiles;
  unsigned block_qubits = 0;

  const Kernels& kernels() const { return log.header.width == 32 ? instructions.narrow : instructions.wide; }
  // Waking threads costs more than it gains below some work, counted in amplitudes visited.
  unsigned threads_for(uint64_t work) const { return work >> 17 != 0 ? threads : 1; }
};

// The run's tile is the group's block.
Group make_group(const Machine& machine, const Pass& run);
Program prepare(const Machine& machine, const Pass& pass);

// Amplitudes are 0 unless their index lies within `live`, which grows by the program's targets. Throws the
// lowest overflowing op.
void run(const Machine& machine, const Program& program, std::byte* state, uint64_t& live);

}  // namespace ketseal::cpu
