#pragma once

#include "api/checkpoint.h"
#include "api/monitor.h"
#include "api/pacer.h"
#include "api/run.h"
#include "engine/engine.h"

namespace ketseal {

// Uses the engine's pauses to report progress, to save checkpoints and to stop. What it is given must outlive
// it.
class Watch {
 public:
  // `checkpoint` is null if the options name no folder.
  Watch(const Monitor& monitor, Checkpoint* checkpoint, const RunOptions& options);

  // Options that resume from the checkpoint and pause here. With nothing to watch for, they never pause.
  EngineOptions engine_options();
  void heed_stop() { pacer_.heed_stop(); }

 private:
  Pacer pacer_;
  Checkpoint* checkpoint_;
  unsigned threads_;
};

}  // namespace ketseal
