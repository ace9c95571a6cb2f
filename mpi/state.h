#pragma once

#include <memory>
#include <vector>

#include "api/spread.h"
#include "engine/shards.h"
#include "mpi/team.h"

namespace ketseal::mpi {

// What rank 0 knows of a run, for all of its states.
struct Job {
  Team& team;
  const Oplog& log;
  ShardShape shape;
  std::vector<Stage> stages;
  TileShape tiles;              // Of rank 0's device.
  bool stops_gently = false;    // The ranks defer signals.
  double checkpoint_bytes = 0;  // What rank 0 needs beside its shard.
  Traffic traffic;
  uint64_t states_made = 0;
};

// The whole state as rank 0 sees it: each call becomes calls on the ranks' shards.
std::unique_ptr<State> start_state(Job& job);

}  // namespace ketseal::mpi
