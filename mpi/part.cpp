#include "mpi/part.h"

#include <algorithm>
#include <optional>

#include "engine/ranks.h"
#include "support/bits.h"

namespace ketseal::mpi {
namespace {

// `start` is the index at which the shard starts. Nothing, if a control keeps the gate off this shard.
std::optional<Gate> gate_on_shard(const Gate& gate, const Stage& stage, uint64_t start) {
  const auto is_local = [&](Qubit qubit) { return (stage.local & bit(qubit)) != 0; };
  const auto is_one = [&](Qubit qubit) { return (start & bit(stage.positions[qubit])) != 0; };
  Gate local;
  for (const Qubit target : gate.targets) local.targets.push_back(stage.positions[target]);
  for (const Qubit control : gate.controls) {
    if (is_local(control)) {
      local.controls.push_back(stage.positions[control]);
    } else if (!is_one(control)) {
      return std::nullopt;
    }
  }

  uint64_t varying = 0, settled = 0;  // Bits of a matrix's number.
  for (unsigned k = 0; k < gate.selectors.size(); ++k) {
    if (const Qubit selector = gate.selectors[k]; is_local(selector)) {
      local.selectors.push_back(stage.positions[selector]);
      varying |= bit(k);
    } else if (is_one(selector)) {
      settled |= bit(k);
    }
  }
  const size_t cells = gate.side() * gate.side();
  local.entries.reserve(local.matrices() * cells);
  for (uint64_t chosen = 0, matrix = 0; matrix < local.matrices();
       ++matrix, chosen = next_subset(chosen, varying))
    std::copy_n(&gate.at(settled | chosen, 0, 0), cells, std::back_inserter(local.entries));
  return local;
}

}  // namespace

uint64_t Part::origin_of(uint64_t op) const {
  return static_cast<uint64_t>(std::ranges::upper_bound(starts, op) - starts.begin()) - 1;
}

Part part_for(unsigned rank, const Oplog& whole, const ShardShape& shape) {
  Part part{.log = {plain_header(shape.local_qubits, whole.header.width)}, .starts = {0}};
  std::vector<Op>& ops = part.log.ops;
  for (const Stage& stage : rank_stages(whole, shape)) {
    for (size_t op = stage.first; op < stage.last; ++op) {
      if (const auto* gate = std::get_if<Gate>(&whole.ops[op])) {
        std::optional<Gate> local = gate_on_shard(*gate, stage, uint64_t{rank} << shape.local_qubits);
        if (local) ops.emplace_back(std::move(*local));
      }
      part.starts.push_back(static_cast<uint32_t>(ops.size()));
    }
  }
  // It is never run. It tells the device that the same gates will be asked for again.
  if (is_dynamic(whole) && shape.local_qubits > 0) ops.emplace_back(Reset{});
  return part;
}

}  // namespace ketseal::mpi
