#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace ketseal {

// What a job tells its caller along the way. The library itself prints nothing.
struct Monitor {
  // Something that the user should know, such as a change of width.
  std::function<void(const std::string& message)> note = [](const std::string&) {};
  // A stage of the job has ended.
  std::function<void(std::string_view stage, double seconds)> timed = [](std::string_view, double) {};
  // If set, a run calls it on the caller's thread with the share of its work that is done: between passes, at
  // most 50 times a second, and after each save. On false the run saves its checkpoint, if it has one, and
  // throws a `stopped` error.
  std::function<bool(double done)> progress;
};

// Times stages that follow one another.
class Stopwatch {
 public:
  explicit Stopwatch(const Monitor& monitor) : monitor_(monitor) {}

  void finished(std::string_view stage) {
    const Clock::time_point now = Clock::now();
    monitor_.timed(stage, std::chrono::duration<double>(now - start_).count());
    start_ = now;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Monitor& monitor_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace ketseal
