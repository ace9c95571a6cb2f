#include "engine/shards.h"

#include <bit>
#include <numeric>
#include <utility>

#include "support/bits.h"

namespace ketseal {
namespace {

// A qubit is either at home or has traded places with one other, so one exchange brings any qubit home.
void exchange(Stage& stage, unsigned local, unsigned global) {
  stage.exchanges.push_back({local, global});
  std::swap(stage.positions[local], stage.positions[global]);
  stage.local ^= bit(local) | bit(global);
}

void send_home(Stage& stage, unsigned local) {
  if (stage.positions[local] != local) exchange(stage, local, stage.positions[local]);
}

void make_local(Stage& stage, uint64_t wanted, unsigned local_qubits) {
  for (uint64_t rest = wanted & low_bits(local_qubits); rest != 0; rest &= rest - 1) {
    send_home(stage, lowest_bit(rest));
  }
  for (uint64_t rest = wanted & ~stage.local; rest != 0; rest &= rest - 1) {
    // Best is a position whose own qubit is still there, which saves an exchange; then the highest.
    uint64_t spare = 0;
    for (unsigned position = 0; position < local_qubits; ++position) {
      if ((wanted & bit(stage.positions[position])) == 0) spare |= bit(position);
    }
    const uint64_t best = (spare & stage.local) != 0 ? spare & stage.local : spare;
    const unsigned position = lowest_bit(std::bit_floor(best));
    send_home(stage, position);
    exchange(stage, position, lowest_bit(rest));
  }
}

}  // namespace

std::vector<Stage> plan_stages(const std::vector<Op>& ops, size_t first, size_t last,
                               const ShardShape& shape) {
  std::vector<Stage> stages;
  Stage stage{
      .last = first, .positions = std::vector<uint32_t>(shape.qubits), .local = low_bits(shape.local_qubits)};
  std::iota(stage.positions.begin(), stage.positions.end(), 0U);
  while (stage.last < last) {
    uint64_t wanted = low_bits(shape.low_qubits);
    for (stage.first = stage.last; stage.last < last; ++stage.last) {
      const uint64_t with_targets = wanted | mask_of(std::get<Gate>(ops[stage.last]).targets);
      if (count_bits(with_targets) > shape.local_qubits) break;
      wanted = with_targets;
    }
    make_local(stage, wanted, shape.local_qubits);
    stages.push_back(stage);
    stage.exchanges.clear();
  }
  stage.first = last;
  for (unsigned local = 0; local < shape.local_qubits; ++local) send_home(stage, local);
  if (!stage.exchanges.empty()) stages.push_back(stage);
  return stages;
}

}  // namespace ketseal
