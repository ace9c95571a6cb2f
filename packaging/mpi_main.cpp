#include "mpi/commands.h"

// Stands in for the main() of ketseal-mpi, since the machine that builds may be unable to start MPI.
int main() {
  using namespace ketseal;
  const std::unique_ptr<mpi::Team> no_team;
  return cli::run_program(mpi::program_usage(), mpi::commands_on(no_team), {});
}
