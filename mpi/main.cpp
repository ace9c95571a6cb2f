#include "mpi/commands.h"

int main(int argc, char** argv) {
  using namespace ketseal;
  auto team = std::make_unique<mpi::Team>();
  if (team->world().rank() != 0) {
    team->serve();
    return 0;
  }
  const auto commands = mpi::commands_on(team);
  const int status = cli::run_program(mpi::program_usage(), commands, {argv, static_cast<size_t>(argc)});
  team->dismiss(status);
  // MPI has to end before the commands do, since a run that was stopped then ends by its signal.
  team.reset();
  return status;
}
