#pragma once

#include <array>
#include <memory>

#include "cli/command_line.h"
#include "mpi/team.h"

namespace ketseal::mpi {

cli::Usage program_usage();

// Those of `ketseal`, with their work spread over the team. Only running one needs the team to exist.
std::array<std::unique_ptr<cli::Command>, 2> commands_on(const std::unique_ptr<Team>& team);

}  // namespace ketseal::mpi
