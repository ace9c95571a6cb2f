#pragma once

#include <chrono>
#include <functional>

#include "api/monitor.h"
#include "api/run.h"

namespace ketseal {

// Decides when a long job of any kind reports its progress, saves itself and stops. What it is given must
// outlive it.
class Pacer {
 public:
  Pacer(const Monitor& monitor, const Checkpointing& checkpoint)
      : monitor_(monitor), checkpoint_(checkpoint) {}

  // Whether there is any reason to pause.
  bool watching() const { return monitor_.progress || saves(); }
  // The job has loaded its checkpoint.
  void resumed();
  // May call `save`, and may throw a `stopped` error.
  void at_pause(double done, const std::function<void()>& save);
  // For long work between pauses: stops if asked to, unless that would lose what a checkpoint should keep.
  void heed_stop();

 private:
  using Clock = std::chrono::steady_clock;

  bool saves() const { return !checkpoint_.folder.empty(); }
  bool asked_to_stop();
  // Gives whether it saved.
  bool save_if_due(const std::function<void()>& save);

  const Monitor& monitor_;
  const Checkpointing& checkpoint_;
  double done_ = 0;
  Clock::time_point reported_;
  Clock::time_point saved_ = Clock::now();
};

}  // namespace ketseal
