#include "mpi/spread.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/ranks.h"
#include "mpi/state.h"
#include "support/parallel.h"
#include "verifier/replay.h"

namespace ketseal::mpi {
namespace {

class RankDevices final : public SpreadDevice {
 public:
  RankDevices(Team& team, const Oplog& log, const ShardShape& shape)
      : own_(team.own().device()),
        job_{.team = team,
             .log = log,
             .shape = shape,
             .stages = rank_stages(log, shape),
             .tiles = own_.tile_shape(team.own().shard_header()),
             .traffic = {.ranks = team.size()}} {}

  std::unique_ptr<State> start(const Oplog& /*log*/) override { return start_state(job_); }
  std::vector<ProbedImplementation> probe_ranks() override { return job_.team.call<&Server::probe>(); }
  Traffic traffic() const override { return job_.traffic; }

  // Rank 0's device speaks for the others.
  DeviceInfo info() const override { return own_.info(); }
  TileShape tile_shape(const Header& header) const override { return own_.tile_shape(header); }
  std::vector<Routine> routines(uint32_t width) const override { return own_.routines(width); }
  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    return own_.answer(routine, cases);
  }

 private:
  Device& own_;
  Job job_;
};

}  // namespace

std::unique_ptr<SpreadDevice> open_ranks(Team& team, const Oplog& log, const RunOptions& options,
                                         const Monitor& monitor) {
  const ShardShape shape = rank_shape(log.header, team.world().size());
  if (options.stops_gently()) {
    team.enlist(team.world().size());
    team.call<&Server::defer_signals>();
  }
  team.enlist(ranks_in(shape));
  if (team.size() < team.world().size()) {
    monitor.note(fmt::format("using {} of {} ranks: the state is too small for more", team.size(),
                             team.world().size()));
  }
  team.call<&Server::open>(log, options.device);
  return std::make_unique<RankDevices>(team, log, shape);
}

Results replay_on_ranks(Team& team, const Oplog& log, const Request& request,
                        const verifier::Allowance& allowance) {
  const Header& header = log.header;
  team.enlist(std::min<uint64_t>(team.world().size(), header.leaves()));
  team.call<&Server::require_room>(verifier::slice_bytes(header, request, team.size()), team.size(),
                                   fmt::format("{} qubits at width {}", header.qubits, header.width));
  // By default `verify` allows a thread for each processor, which ranks have to share.
  const unsigned threads = allowance.threads == default_threads() ? 0 : allowance.threads;
  team.call<&Server::replay>(log, request, team.size(), threads, allowance.work);
  return team.own().replayed();
}

}  // namespace ketseal::mpi
