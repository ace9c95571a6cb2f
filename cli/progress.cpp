#include "cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <string>

namespace ketseal::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<int> caught_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> caught_at;

void die_by(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// Tools such as timeout(1) send one signal twice, which is no sign of impatience.
void on_signal(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (caught_signal == 0) caught_at = now;
  if (signal == SIGINT && now - caught_at.load() >= 1s) die_by(signal);
  caught_signal = signal;
}

std::string time_left(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(std::min(seconds, 1e9)));
  if (whole < 60) return fmt::format("{} s left", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s left", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min left", whole / 3600, whole / 60 % 60);
}

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0), next_draw_(start_ + 500ms) {}

void ProgressBar::show(double done) {
  const Sample now{Clock::now(), done};
  if (older_.time < start_) older_ = newer_ = now;
  if (now.time - newer_.time > std::max<Clock::duration>((now.time - start_) / 3, 1s)) {
    older_ = newer_;
    newer_ = now;
  }
  if (!on_terminal_ || now.time < next_draw_) return;
  next_draw_ = now.time + 100ms;

  const double seconds = std::chrono::duration<double>(now.time - older_.time).count();
  const std::string left = done > older_.done ? time_left(seconds * (1 - done) / (done - older_.done)) : "";
  const size_t columns = terminal_columns(), cells = std::clamp<size_t>(columns, 32, 68) - 28;
  const std::string filled(static_cast<size_t>(done * static_cast<double>(cells)), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {:3}%  {}", filled, cells, static_cast<int>(100 * done), left);
  // A line that wraps could not be drawn over.
  static_cast<void>(std::fputs(fmt::format("\r{}\x1b[K", line.substr(0, columns - 1)).c_str(), stderr));
  drawn_ = true;
}

void ProgressBar::erase() {
  if (drawn_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  drawn_ = false;
}

StopSignals::~StopSignals() {
  if (obeying_) die_by(caught_signal);
}

void StopSignals::listen() {
  // mpirun passes on SIGUSR1, where it answers the other two by killing its ranks.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) static_cast<void>(std::signal(signal, on_signal));
}

int StopSignals::caught() {
  return caught_signal;
}

}  // namespace ketseal::cli
