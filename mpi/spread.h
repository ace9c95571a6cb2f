#pragma once

#include <memory>

#include "api/run.h"
#include "mpi/team.h"
#include "verifier/cost.h"

// What rank 0 hands to the ordinary `run` and `verify`, to spread their work over the team.
namespace ketseal::mpi {

// For RunOptions::spread.
std::unique_ptr<SpreadDevice> open_ranks(Team& team, const Oplog& log, const RunOptions& options,
                                         const Monitor& monitor);

// For VerifyOptions::spread. It runs the verifier's code alone.
Results replay_on_ranks(Team& team, const Oplog& log, const Request& request,
                        const verifier::Allowance& allowance);

}  // namespace ketseal::mpi
