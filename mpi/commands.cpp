#include "mpi/commands.h"

#include "cli/commands.h"
#include "engine/ranks.h"
#include "mpi/spread.h"

namespace ketseal::mpi {
namespace {

// Refuses a number of ranks that cannot work, before it reads any file.
class OnRanks final : public cli::Command {
 public:
  OnRanks(std::unique_ptr<Command> command, const std::unique_ptr<Team>& team)
      : command_(std::move(command)), team_(team) {}

  cli::Usage usage() override { return command_->usage(); }
  void describe_failure(cli::Json& json) const override { command_->describe_failure(json); }

  void run(cli::Output& output) override {
    check_rank_count(team_->world().size());
    command_->run(output);
  }

 private:
  std::unique_ptr<Command> command_;
  const std::unique_ptr<Team>& team_;
};

}  // namespace

cli::Usage program_usage() {
  return {.name = "ketseal-mpi",
          .summary = "Runs and verifies circuits that outgrow one machine. Start it with mpirun or srun.",
          .examples = {"run circuit.qasm --shots 1000 --key lab.key --out result",
                       "verify result.cert.json --pub lab.pub"}};
}

std::array<std::unique_ptr<cli::Command>, 2> commands_on(const std::unique_ptr<Team>& team) {
  const auto open = [&team](const auto&... arguments) { return open_ranks(*team, arguments...); };
  const auto replay = [&team](const auto&... arguments) { return replay_on_ranks(*team, arguments...); };
  return {std::make_unique<OnRanks>(cli::run_command(open), team),
          std::make_unique<OnRanks>(cli::verify_command(check_source, replay), team)};
}

}  // namespace ketseal::mpi
