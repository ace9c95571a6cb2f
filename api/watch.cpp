#include "api/watch.h"

namespace ketseal {

Watch::Watch(const Monitor& monitor, Checkpoint* checkpoint, const RunOptions& options)
    : pacer_(monitor, options.checkpoint), checkpoint_(checkpoint), threads_(host_threads(options.device)) {}

EngineOptions Watch::engine_options() {
  EngineOptions engine{.threads = threads_};
  if (pacer_.watching()) {
    engine.at_pause = [this](const Pause& pause) {
      pacer_.at_pause(pause.done, [&] { checkpoint_->save(pause.snapshot(), pause.state, threads_); });
    };
  }
  if (checkpoint_ == nullptr) return engine;
  if (const std::optional<CheckpointRecord>& found = checkpoint_->found()) {
    engine.resumed = &found->snapshot;
    engine.load = [this](State& state) {
      checkpoint_->load(state, threads_);
      pacer_.resumed();
    };
  }
  return engine;
}

}  // namespace ketseal
