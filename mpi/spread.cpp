#include "mpi/spread.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/plan.h"
#include "api/seed.h"
#include "cli/progress.h"
#include "engine/ranks.h"
#include "mpi/state.h"
#include "support/error.h"
#include "support/parallel.h"
#include "verifier/replay.h"

namespace ketseal::mpi {
namespace {

// The launcher also signals when a rank has died. To wait for that one would leave half a state file behind.
void give_up_if_signalled() {
  if (cli::StopSignals::caught() != 0) throw Error(ErrorKind::stopped, "the run was stopped");
}

class RankDevices final : public SpreadDevice {
 public:
  RankDevices(Team& team, const Oplog& log, const ShardShape& shape, const RunOptions& options)
      : own_(team.own().device()),
        job_{.team = team,
             .log = log,
             .shape = shape,
             .stages = rank_stages(log, shape),
             .tiles = own_.tile_shape(team.own().shard_header()),
             .stops_gently = options.stops_gently(),
             .checkpoint_bytes = options.checkpoint.folder.empty() ? 0 : checkpoint_bytes(log.header),
             .traffic = {.ranks = team.size()}} {}

  std::unique_ptr<State> start(const Oplog& /*log*/) override { return start_state(job_); }
  // With one seed the probes are equal, and a verifier recomputes them once however many ranks there are.
  std::vector<ProbedImplementation> probe_ranks() override {
    return job_.team.call<&Server::probe>(fresh_seed());
  }

  // It is the last thing asked before signing, and a state's destructor cannot tell that a rank is gone.
  Traffic traffic() const override {
    job_.team.require_in_step();
    return job_.traffic;
  }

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
  if (options.stops_gently()) team.call_everyone<&Server::defer_signals>();
  if (options.state && options.checkpoint.folder.empty()) team.world().on_long_wait = give_up_if_signalled;
  team.enlist(ranks_in(shape));
  if (team.size() < team.world().size()) {
    monitor.note(fmt::format("using {} of {} ranks: the state is too small for more", team.size(),
                             team.world().size()));
  }
  team.call<&Server::open>(log, options.device);
  return std::make_unique<RankDevices>(team, log, shape, options);
}

Results replay_on_ranks(Team& team, const Oplog& log, const Request& request,
                        const verifier::Allowance& allowance) {
  const Header& header = log.header;
  team.enlist(std::min<uint64_t>(team.world().size(), header.leaves()));
  team.call<&Server::require_room>(verifier::slice_bytes(header, request, team.size()), 0, team.size(),
                                   fmt::format("{} qubits at width {}", header.qubits, header.width));
  // By default `verify` allows a thread for each processor, which ranks have to share.
  const unsigned threads = allowance.threads == default_threads() ? 0 : allowance.threads;
  team.call<&Server::replay>(log, request, team.size(), threads, allowance.work);
  return team.own().replayed();
}

}  // namespace ketseal::mpi
