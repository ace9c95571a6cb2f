#pragma once

#include <chrono>

#include "api/checkpoint.h"
#include "api/monitor.h"
#include "api/run.h"
#include "engine/engine.h"

namespace ketseal {

// Uses the engine's pauses to report progress, to save checkpoints and to stop. What it is given must outlive
// it.
class Watch {
 public:
  // `checkpoint` may be null.
  Watch(const Monitor& monitor, Checkpoint* checkpoint, const RunOptions& options);

  // Options that resume from the checkpoint and pause here. With nothing to watch for, they never pause.
  EngineOptions engine_options();
  // For long work between pauses: stops if asked to, unless that would lose what a checkpoint should keep.
  void heed_stop();

 private:
  using Clock = std::chrono::steady_clock;

  void at_pause(const Pause& pause);
  bool asked_to_stop();
  // Gives whether it saved.
  bool save_if_due(const Pause& pause);

  const Monitor& monitor_;
  Checkpoint* checkpoint_;
  const RunOptions& options_;
  unsigned threads_;
  double done_ = 0;
  Clock::time_point reported_;
  Clock::time_point saved_ = Clock::now();
};

}  // namespace ketseal
