#include "api/pacer.h"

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

void Pacer::resumed() {
  monitor_.note(fmt::format("resuming from {}", checkpoint_.folder.string()));
  saved_ = Clock::now();
}

void Pacer::heed_stop() {
  if (!saves() && asked_to_stop()) throw Error(ErrorKind::stopped, stopped_at(done_));
}

bool Pacer::asked_to_stop() {
  if (!monitor_.progress || Clock::now() - reported_ < kBetweenReports) return false;
  const bool go_on = monitor_.progress(done_);
  reported_ = Clock::now();
  return !go_on;
}

void Pacer::at_pause(double done, const std::function<void()>& save) {
  done_ = std::max(done_, done);  // Loops and replayed branches go back to earlier ops.
  if (!saves()) return heed_stop();
  if (asked_to_stop()) {
    save();
  } else if (!save_if_due(save) || !asked_to_stop()) {
    return;
  }
  throw Error(ErrorKind::stopped, fmt::format("{} and saved in {}; the same command resumes",
                                              stopped_at(done_), checkpoint_.folder.string()));
}

bool Pacer::save_if_due(const std::function<void()>& save) {
  if (Clock::now() - saved_ < checkpoint_.interval) return false;
  bool saved = true;
  try {
    save();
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
