#pragma once

#include <chrono>

namespace ketseal::cli {

// A line on standard error, if that is a terminal and the job turns out to take a while.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  bool on_terminal() const { return on_terminal_; }
  void show(double done);
  // Makes way for other text, until the next show().
  void erase();

 private:
  using Clock = std::chrono::steady_clock;
  struct Sample {
    Clock::time_point time;
    double done = 0;
  };

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_;
  // The time left follows the pace since `older_`, since a run starts fast, while most amplitudes are 0.
  Sample older_, newer_;
};

// Once it listens, SIGINT, SIGTERM and SIGUSR1 only ask the job to stop. Another SIGINT, a second or more
// later, ends the program at once.
class StopSignals {
 public:
  StopSignals() = default;
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static void listen();
  // The signal, or 0.
  static int caught();
  // When this goes, the program ends by the signal that was caught, as a shell or a scheduler expects.
  void obey() { obeying_ = true; }

 private:
  bool obeying_ = false;
};

}  // namespace ketseal::cli
