#include <array>
#include <functional>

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

int run_rank(std::span<char*> arguments) {
  const cli::Usage usage{
      .name = "ketseal-mpi",
      .summary = "Runs and verifies circuits that outgrow one machine. Start it with mpirun or srun.",
      .examples = {"run circuit.qasm --shots 1000 --key lab.key --out result",
                   "verify result.cert.json --pub lab.pub"}};
  std::unique_ptr<Team> team = std::make_unique<Team>();
  if (team->world().rank() != 0) {
    team->serve();
    return 0;
  }
  const std::array<std::unique_ptr<cli::Command>, 2> commands = {
      std::make_unique<OnRanks>(cli::run_command(std::bind_front(open_ranks, std::ref(*team))), team),
      std::make_unique<OnRanks>(
          cli::verify_command(check_source, std::bind_front(replay_on_ranks, std::ref(*team))), team)};
  const int status = cli::run_program(usage, commands, arguments);
  team->dismiss(status);
  // MPI has to end before the commands do, since a run that was stopped then ends by its signal.
  team.reset();
  return status;
}

}  // namespace
}  // namespace ketseal::mpi

int main(int argc, char** argv) {
  return ketseal::mpi::run_rank({argv, static_cast<size_t>(argc)});
}
