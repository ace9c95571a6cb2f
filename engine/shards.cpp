#include "engine/shards.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/bits.h"

namespace ketseal {
namespace {

// Each wanted qubit takes the place of one that is not, and of those the highest go first.
void make_local(Stage& stage, uint64_t wanted) {
  for (uint64_t rest = wanted & ~stage.local; rest != 0; rest &= rest - 1) {
    const Qubit arriving = lowest_bit(rest), leaving = lowest_bit(std::bit_floor(stage.local & ~wanted));
    std::swap(stage.positions[arriving], stage.positions[leaving]);
    stage.local ^= bit(arriving) | bit(leaving);
  }
}

}  // namespace

Positions home_positions(unsigned qubits) {
  Positions positions(qubits);
  std::iota(positions.begin(), positions.end(), 0U);
  return positions;
}

uint64_t positions_of(uint64_t qubits, const Positions& positions) {
  uint64_t moved = 0;
  for (; qubits != 0; qubits &= qubits - 1) moved |= bit(positions[lowest_bit(qubits)]);
  return moved;
}

std::vector<Exchange> exchanges_between(Positions from, const Positions& to) {
  std::vector<Exchange> exchanges;
  // From the top down, so that each position that numbers shards is settled by one exchange.
  for (auto position = static_cast<unsigned>(from.size()); position-- > 0 && from != to;) {
    uint32_t& arriving = from[static_cast<size_t>(std::ranges::find(to, position) - to.begin())];
    if (arriving == position) continue;
    exchanges.push_back({arriving, position});
    std::swap(*std::ranges::find(from, position), arriving);
  }
  return exchanges;
}

std::vector<Stage> plan_stages(const std::vector<Op>& ops, size_t first, size_t last,
                               const ShardShape& shape) {
  std::vector<Stage> stages;
  Stage stage{
      .last = first, .positions = home_positions(shape.qubits), .local = low_bits(shape.local_qubits)};
  while (stage.last < last) {
    uint64_t wanted = low_bits(shape.low_qubits);
    for (stage.first = stage.last; stage.last < last; ++stage.last) {
      const uint64_t with_targets = wanted | targets_of(ops[stage.last]);
      if (count_bits(with_targets) > shape.local_qubits) break;
      wanted = with_targets;
    }
    make_local(stage, wanted);
    stages.push_back(stage);
  }
  return stages;
}

uint64_t targets_of(const Op& op) {
  const auto* gate = std::get_if<Gate>(&op);
  return gate != nullptr ? mask_of(gate->targets) : 0;
}

}  // namespace ketseal
