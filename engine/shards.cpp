#include "engine/shards.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/bits.h"

namespace ketseal {
namespace {

// An exchange takes about as long as this many gates on the same amplitudes.
constexpr double kExchangeGates = 4;

double two_to(unsigned power) {
  return static_cast<double>(bit(power));
}

// The ops of a stage, as they are gathered. Only shards that work side by side have a use for `live`, the
// qubits that may have left 0: a shard is idle while a qubit that numbers the shards has not.
struct Run {
  uint64_t wanted = 0;  // The qubits that must be local.
  uint64_t live_before = 0;
  uint64_t live = 0;
  double work = 0;  // In amplitudes visited.

  Run with(uint64_t targets) const {
    return {wanted | targets, live_before, live | targets, work + two_to(count_bits(live | targets))};
  }
};

// The share of the work that falls to a shard, if the shards may be numbered by any of these live qubits.
double share_of_work(uint64_t spare, const ShardShape& shape) {
  return 1 / two_to(std::min(count_bits(spare), shape.qubits - shape.local_qubits));
}

// Whether taking one more gate would cost more in idle shards than an exchange before it.
bool better_cut(const Run& run, uint64_t targets, const ShardShape& shape) {
  const Run longer = run.with(targets);
  const double best_share = share_of_work(run.live & ~targets & ~low_bits(shape.low_qubits), shape);
  const double lost = longer.work * (share_of_work(run.live_before & ~longer.wanted, shape) - best_share);
  const double exchange =
      kExchangeGates * two_to(count_bits(run.live)) * share_of_work(run.live_before & ~run.wanted, shape);
  return run.work > 0 && lost > exchange;
}

// Each wanted qubit takes the place of one that is not, and of those the highest go first. Where there is
// work enough to share, live qubits go out, even for qubits that are merely idle. Otherwise those still at 0
// do, which costs less.
void place_qubits(Stage& stage, const Run& run, const ShardShape& shape) {
  const bool shares = run.work > kExchangeGates * two_to(count_bits(run.live_before));
  const uint64_t preferred = shares ? run.live_before : ~run.live_before;
  uint64_t spare = stage.local & ~run.wanted;
  const auto bring_in = [&](Qubit arriving) {
    const Qubit leaving = lowest_bit(std::bit_floor((spare & preferred) != 0 ? spare & preferred : spare));
    std::swap(stage.positions[arriving], stage.positions[leaving]);
    stage.local ^= bit(arriving) | bit(leaving);
    spare ^= bit(leaving);
  };
  const uint64_t outside = low_bits(shape.qubits) & ~stage.local;
  for (uint64_t rest = outside & run.wanted; rest != 0; rest &= rest - 1) bring_in(lowest_bit(rest));
  if (!shares) return;
  for (uint64_t idle = outside & ~run.wanted & ~preferred; idle != 0 && (spare & preferred) != 0;
       idle &= idle - 1)
    bring_in(lowest_bit(idle));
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
  const uint64_t low = low_bits(shape.low_qubits);
  Run run{.live = shape.side_by_side ? low : low_bits(shape.qubits)};
  while (stage.last < last) {
    run = {.wanted = low, .live_before = run.live, .live = run.live};
    for (stage.first = stage.last; stage.last < last; ++stage.last) {
      const uint64_t targets = targets_of(ops[stage.last]);
      if (count_bits(run.wanted | targets) > shape.local_qubits || better_cut(run, targets, shape)) break;
      run = run.with(targets);
    }
    place_qubits(stage, run, shape);
    stages.push_back(stage);
  }
  return stages;
}

uint64_t targets_of(const Op& op) {
  const auto* gate = std::get_if<Gate>(&op);
  return gate != nullptr ? mask_of(gate->targets) : 0;
}

}  // namespace ketseal
