#include "conformance/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "support/files.h"

namespace ketseal::conformance {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The child has a process group of its own, which the terminal's signals do not reach.
volatile std::sig_atomic_t running_group = 0;

void end_with_child(int number) {
  kill(-running_group, SIGKILL);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

pid_t spawn(const std::vector<std::string>& command, int input, int output) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, words.front(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw file_error("start", command.front());
  return pid;
}

}  // namespace

void Child::Descriptor::close() {
  if (number >= 0) ::close(number);
  number = -1;
}

void Child::open_pipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error("open", "a pipe");
  reading.number = ends[0];
  writing.number = ends[1];
}

Child::Child(const std::vector<std::string>& command) {
  Descriptor its_input, its_output;
  open_pipe(its_input, input_);
  open_pipe(output_, its_output);
  fcntl(input_.number, F_SETFL, O_NONBLOCK);
  running_group = pid_ = spawn(command, its_input.number, its_output.number);
  take_signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) take_signal(number, end_with_child);
}

Child::~Child() {
  input_.close();
  output_.close();
  ending();
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  for (const int number : taken_signals_) std::signal(number, SIG_DFL);
  waitpid(pid_, nullptr, 0);
}

// A signal that the caller handles or ignores stays the caller's.
void Child::take_signal(int number, void (*handler)(int)) {
  struct sigaction before {};
  sigaction(number, nullptr, &before);
  if (before.sa_handler != SIG_DFL) return;
  std::signal(number, handler);
  taken_signals_.push_back(number);
}

std::string Child::exchange(std::string_view text, std::chrono::duration<double> timeout) {
  const auto deadline = Clock::now() + timeout;
  for (size_t searched = 0;;) {
    const size_t end = received_.find('\n', searched);
    searched = std::min(end, received_.size());
    if (searched > kAnswerBytes)
      throw Error(ErrorKind::check,
                  fmt::format("its line is longer than the limit of {} bytes", kAnswerBytes));
    if (end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      return line;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left <= 0ms) throw Error(ErrorKind::check, fmt::format("it wrote no line in {} s", timeout.count()));
    std::array<pollfd, 2> ready = {
        {{output_.number, POLLIN, 0}, {text.empty() ? -1 : input_.number, POLLOUT, 0}}};
    if (poll(ready.data(), ready.size(), static_cast<int>(std::min(left, 1000ms).count())) <= 0) continue;
    if (ready[0].revents != 0) receive();
    if (ready[1].revents == 0) continue;
    // If it has closed its input, what it does next says more than the failed write.
    const ssize_t sent = write(input_.number, text.data(), text.size());
    if (sent >= 0 || errno == EPIPE) text.remove_prefix(sent >= 0 ? static_cast<size_t>(sent) : text.size());
  }
}

void Child::receive() {
  std::array<char, size_t{1} << 16> piece;
  const ssize_t size = read(output_.number, piece.data(), piece.size());
  if (size > 0) received_.append(piece.data(), static_cast<size_t>(size));
  if (size == 0) throw Error(ErrorKind::check, ending());
}

std::string Child::ending() const {
  for (const auto deadline = Clock::now() + 500ms; Clock::now() < deadline;
       std::this_thread::sleep_for(2ms)) {
    // It stays a zombie, so that its number is no other's when its group is killed.
    siginfo_t how{};
    if (waitid(P_PID, static_cast<id_t>(pid_), &how, WEXITED | WNOHANG | WNOWAIT) != 0) break;
    if (how.si_pid == 0) continue;
    return fmt::format("it {} {}", how.si_code == CLD_EXITED ? "exited with status" : "was ended by signal",
                       how.si_status);
  }
  return "it closed its output";
}

}  // namespace ketseal::conformance
