#include "engine/cpu/program.h"

#include <algorithm>
#include <atomic>

#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

constexpr size_t kCachedStateBytes = size_t{4} << 20;
constexpr size_t kNoOverflow = SIZE_MAX;

// Gives the lowest op that overflows in the tile.
size_t run_tile(const Machine& machine, const Program& program, std::byte* state, uint64_t tile_index,
                uint64_t live, Prefetch prefetch) {
  for (const Group& group : program.groups) {
    const uint64_t blocks = program.tile & live & ~group.block;
    size_t done = group.steps.size();
    uint64_t block_index = 0;
    do {
      const uint64_t index = tile_index | block_index;
      const Block block{state + machine.addressing.offset(index), group.rows, index};
      done = std::min(done, machine.kernels().run_block(group.steps, block, prefetch));
      block_index = next_subset(block_index, blocks);
    } while (block_index != 0);
    if (done < group.steps.size()) return group.first + done;
    live |= group.targets;
  }
  return kNoOverflow;
}

}  // namespace

size_t Program::bytes() const {
  size_t total = lines.size() * sizeof(size_t);
  for (const Group& group : groups) {
    total += group.rows.size() * sizeof(size_t);
    for (const Step& step : group.steps) {
      total += sizeof step + (step.coefficients.size() + step.float_pairs.size()) * sizeof(Line) +
               (step.matrix_of_row.size() + step.row_cycles.size()) * sizeof(uint32_t);
    }
  }
  return total;
}

Group make_group(const Machine& machine, const Pass& run) {
  const std::vector<Op>& ops = machine.log.ops;
  const InstructionSet& instructions = machine.instructions;
  const BlockShape shape{run.tile, instructions.lane_qubits, instructions.max_chain, machine.log.header.width,
                         instructions.fuses};
  Group group{.first = run.first,
              .block = run.tile,
              .steps = make_steps(ops, run.first, run.last, shape),
              .rows = machine.addressing.offsets(run.tile & ~low_bits(instructions.lane_qubits))};
  for (size_t op = run.first; op < run.last; ++op) group.targets |= mask_of(std::get<Gate>(ops[op]).targets);
  return group;
}

Program prepare(const Machine& machine, const Pass& pass) {
  Program program{.tile = pass.tile};
  const TileShape blocks{.within = pass.tile, .qubits = machine.block_qubits, .low_qubits = kMaxLaneQubits};
  for (const Pass& run : plan_passes(machine.log.ops, pass.first, pass.last, blocks))
    program.groups.push_back(make_group(machine, run));
  if (machine.addressing.bytes() > kCachedStateBytes) {
    const uint64_t within_line = sizeof(Line) / machine.log.header.amplitude_bytes() - 1;
    program.lines = machine.addressing.offsets(pass.tile & ~within_line);
  }
  return program;
}

void run(const Machine& machine, const Program& program, std::byte* state, uint64_t& live) {
  uint64_t block_steps = 0;
  for (const Group& group : program.groups)
    block_steps += (group.steps.size() + 1) << count_bits(program.tile & ~group.block);
  const uint64_t tile_qubits = live & ~program.tile, tiles = bit(count_bits(tile_qubits));
  const unsigned threads = machine.threads_for(tiles * block_steps << machine.block_qubits);
  const size_t lines_per_step = program.lines.size() / block_steps + 1;

  std::vector<size_t> overflows(threads, kNoOverflow);
  std::atomic<uint64_t> claimed = 0;
  parallel_for(std::min<uint64_t>(threads, tiles), threads, [&](uint64_t, unsigned worker) {
    for (uint64_t tile = claimed++; tile < tiles;) {
      // A worker claims its next tile early, to fetch it while it computes; but not near the end, when
      // another worker may be free sooner.
      const bool early = tile + 2 * uint64_t{threads} <= tiles;
      const uint64_t next = early ? claimed++ : tiles;
      Prefetch prefetch;
      if (next < tiles)
        prefetch = {state + machine.addressing.offset(deposit(next, tile_qubits)), program.lines,
                    lines_per_step};
      const size_t overflow = run_tile(machine, program, state, deposit(tile, tile_qubits), live, prefetch);
      overflows[worker] = std::min(overflows[worker], overflow);
      tile = early ? next : claimed++;
    }
  });
  for (const Group& group : program.groups) live |= group.targets;
  if (const size_t op = std::ranges::min(overflows); op != kNoOverflow) throw overflow_error(op);
}

}  // namespace ketseal::cpu
