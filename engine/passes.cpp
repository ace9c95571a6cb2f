#include "engine/passes.h"

#include "support/bits.h"

namespace ketseal {

std::vector<Pass> plan_passes(const std::vector<Op>& ops, size_t first, size_t last, const TileShape& shape) {
  const uint64_t low = deposit(low_bits(shape.low_qubits), shape.within);
  std::vector<Pass> passes;
  for (size_t op = first; op < last; ++op) {
    const auto* gate = std::get_if<Gate>(&ops[op]);
    if (gate == nullptr) continue;
    const uint64_t targets = mask_of(gate->targets);
    if (passes.empty() || passes.back().last != op ||
        count_bits(passes.back().tile | targets) > shape.qubits ||
        op - passes.back().first == shape.max_ops) {
      passes.push_back({op, op, low});
    }
    passes.back().last = op + 1;
    passes.back().tile |= targets;
  }
  for (Pass& pass : passes) {
    pass.tile |= deposit(low_bits(shape.qubits - count_bits(pass.tile)), shape.within & ~pass.tile);
  }
  return passes;
}

}  // namespace ketseal
