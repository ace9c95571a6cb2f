#include "api/plan.h"

#include <algorithm>
#include <cmath>

#include "engine/cpu/cpu.h"
#include "engine/cpu/storage.h"
#include "engine/ranks.h"
#include "support/bits.h"

namespace ketseal {
namespace {

constexpr double kProgramBytes = 64 << 20;  // With its libraries and buffers.
// Weights, digests and their working copies.
constexpr double kBytesPerOwnLeaf = 192;
// The digests in the record that was found, in the one that is being saved, and in its packed form.
constexpr double kCheckpointBytesPerLeaf = 3 * sizeof(Digest) + sizeof(uint64_t);
// The whole one, the message that carries it, and the rank's part.
constexpr double kOplogCopies = 4;

double oplog_bytes(const Oplog& log) {
  size_t bytes = log.ops.size() * 2 * sizeof(Op);
  for (const Op& op : log.ops) {
    if (const auto* gate = std::get_if<Gate>(&op)) bytes += gate->entries.size() * sizeof(Fixed);
  }
  return static_cast<double>(bytes);
}

// Only leaves within the `live` positions may hold more than zeros, and only they are sent. A leaf stays
// where it is if its two bits agree in every exchange, as half do unless both are always 0.
double bytes_sent_by(const std::vector<Exchange>& exchanges, uint64_t live, const Header& header) {
  const auto halvings = std::ranges::count_if(exchanges, [&](const Exchange& exchange) {
    return (live & (bit(exchange.low) | bit(exchange.high))) != 0;
  });
  const double live_bytes = std::ldexp(header.amplitude_bytes(), static_cast<int>(count_bits(live)));
  return live_bytes - std::ldexp(live_bytes, -static_cast<int>(halvings));
}

}  // namespace

double checkpoint_bytes(const Header& header) {
  return kCheckpointBytesPerLeaf * static_cast<double>(header.leaves());
}

Plan plan_run(const Oplog& log, uint64_t ranks) {
  const Header& header = log.header;
  const ShardShape shape = rank_shape(header, ranks);
  const Header shard = plain_header(shape.local_qubits, header.width);
  Plan plan{.ranks = ranks_in(shape),
            .shard_bytes = static_cast<double>(shard.state_bytes()),
            .memory_bytes = static_cast<double>(cpu::Addressing(shard).bytes()) + kProgramBytes +
                            kBytesPerOwnLeaf * static_cast<double>(shard.leaves()) +
                            kOplogCopies * oplog_bytes(log),
            .checkpoint_bytes = checkpoint_bytes(header)};

  const TileShape tiles = open_cpu({})->tile_shape(shard);
  const std::vector<Stage> stages = rank_stages(log, shape);
  const Positions* before = &stages.front().positions;
  uint64_t live = low_bits(shape.low_qubits);
  for (const Stage& stage : stages) {
    const double bytes =
        bytes_sent_by(exchanges_between(*before, stage.positions), positions_of(live, *before), header);
    plan.bytes_sent += bytes;
    plan.exchanges += bytes > 0 ? 1 : 0;
    plan.passes += rank_passes(log, stage, stage.first, stage.last, tiles).size();
    for (size_t op = stage.first; op < stage.last; ++op) live |= targets_of(log.ops[op]);
    before = &stage.positions;
  }
  return plan;
}

}  // namespace ketseal
