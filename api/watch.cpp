#include "api/watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"

namespace ketseal {
namespace {

constexpr std::chrono::milliseconds kBetweenReports{20};

std::string stopped_at(double done) {
  return fmt::format("stopped at {}%", static_cast<int>(100 * done));
}

}  // namespace

Watch::Watch(const Monitor& monitor, Checkpoint* checkpoint, const RunOptions& options)
    : monitor_(monitor), checkpoint_(checkpoint), options_(options), threads_(host_threads(options.device)) {}

EngineOptions Watch::engine_options() {
  EngineOptions engine{.threads = threads_};
  if (monitor_.progress || checkpoint_ != nullptr) engine.at_pause = std::bind_front(&Watch::at_pause, this);
  if (checkpoint_ == nullptr) return engine;
  if (const std::optional<CheckpointRecord>& found = checkpoint_->found()) {
    engine.resumed = &found->snapshot;
    engine.load = [this](State& state) {
      checkpoint_->load(state, threads_);
      monitor_.note(fmt::format("resuming from {}", options_.checkpoint.folder.string()));
      saved_ = Clock::now();
    };
  }
  return engine;
}

void Watch::heed_stop() {
  if (checkpoint_ == nullptr && asked_to_stop()) throw Error(ErrorKind::stopped, stopped_at(done_));
}

bool Watch::asked_to_stop() {
  if (!monitor_.progress || Clock::now() - reported_ < kBetweenReports) return false;
  const bool go_on = monitor_.progress(done_);
  reported_ = Clock::now();
  return !go_on;
}

void Watch::at_pause(const Pause& pause) {
  done_ = std::max(done_, pause.done);  // Loops and replayed branches go back to earlier ops.
  if (checkpoint_ == nullptr) return heed_stop();
  if (asked_to_stop()) {
    checkpoint_->save(pause.snapshot(), pause.state, threads_);
  } else if (!save_if_due(pause) || !asked_to_stop()) {
    return;
  }
  throw Error(ErrorKind::stopped, fmt::format("{} and saved in {}; the same command resumes",
                                              stopped_at(done_), options_.checkpoint.folder.string()));
}

bool Watch::save_if_due(const Pause& pause) {
  if (Clock::now() - saved_ < options_.checkpoint.interval) return false;
  bool saved = true;
  try {
    checkpoint_->save(pause.snapshot(), pause.state, threads_);
  } catch (const Error& error) {
    // A full disk need not end a run that may still finish.
    if (error.kind != ErrorKind::file) throw;
    monitor_.note(fmt::format("going on without a new checkpoint: {}", error.what()));
    saved = false;
  }
  saved_ = Clock::now();
  reported_ = {};  // A stop that was asked for meanwhile needs no second save.
  return saved;
}

}  // namespace ketseal
