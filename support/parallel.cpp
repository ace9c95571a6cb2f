#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace ketseal {
namespace {

// Long enough to bridge the gap between two passes, and too short to starve another process.
constexpr std::chrono::microseconds kSpin{50};

// One call of parallel_for().
class Task {
 public:
  Task(uint64_t items, const std::function<void(uint64_t, unsigned)>& job) : items_(items), job_(job) {}

  void work(unsigned worker) noexcept {
    try {
      for (uint64_t item = next_++; item < items_; item = next_++) job_(item, worker);
    } catch (...) {
      next_ = items_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  uint64_t items_;
  const std::function<void(uint64_t, unsigned)>& job_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// A thread that lasts as long as the process. An offer that it has not taken up can be withdrawn, so nobody
// waits for a helper that the system has not yet given a processor.
class alignas(64) Helper {
 public:
  Helper() { std::thread(&Helper::serve, this).detach(); }

  bool idle() const { return phase_ == Phase::idle; }

  void offer(Task& task, unsigned worker) {
    task_ = &task;
    worker_ = worker;
    enter(Phase::offered);
  }

  void release() {
    if (move(Phase::offered, Phase::idle)) return;
    await(Phase::finished);
    phase_ = Phase::idle;
  }

 private:
  enum class Phase { idle, offered, working, finished };

  [[noreturn]] void serve() {
    for (;;) {
      await(Phase::offered);
      if (!move(Phase::offered, Phase::working)) continue;
      task_->work(worker_);
      enter(Phase::finished);
    }
  }

  bool move(Phase from, Phase to) { return phase_.compare_exchange_strong(from, to); }

  void enter(Phase phase) {
    phase_ = phase;
    phase_.notify_all();
  }

  // Spins for a moment and then sleeps. After waking it spins again, since work comes in bursts.
  void await(Phase wanted) const {
    using Clock = std::chrono::steady_clock;
    Clock::time_point since = Clock::now();
    for (Phase seen = phase_; seen != wanted; seen = phase_) {
      if (Clock::now() - since < kSpin) continue;
      phase_.wait(seen);
      since = Clock::now();
    }
  }

  std::atomic<Phase> phase_ = Phase::idle;
  Task* task_ = nullptr;
  unsigned worker_ = 0;
};

// Has as many helpers as the largest call has wanted. Nested and concurrent calls get those that are idle.
class Pool {
 public:
  // Never destroyed, since its threads never end. A forked child has none of them, and starts afresh.
  static Pool& instance() {
    static Pool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
      return new Pool;
    }();
    return *pool;
  }

  std::vector<Helper*> offer(Task& task, unsigned wanted) {
    std::vector<Helper*> team;
    team.reserve(wanted);
    const std::scoped_lock lock(mutex_);
    grow_to(wanted);
    for (Helper& helper : helpers_) {
      if (team.size() == wanted) break;
      if (!helper.idle()) continue;
      team.push_back(&helper);
      helper.offer(task, static_cast<unsigned>(team.size()));
    }
    return team;
  }

 private:
  void grow_to(unsigned size) {
    try {
      while (helpers_.size() < size && !full_) helpers_.emplace_back();
    } catch (const std::system_error&) {
      full_ = true;  // The system allows no more threads, and fewer give the same results.
    }
  }

  std::mutex mutex_;
  std::list<Helper> helpers_;
  bool full_ = false;
};

}  // namespace

unsigned default_threads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

void parallel_for(uint64_t items, unsigned threads, const std::function<void(uint64_t, unsigned)>& job) {
  const auto workers = static_cast<unsigned>(std::min<uint64_t>(threads, items));
  if (workers <= 1) {
    for (uint64_t item = 0; item < items; ++item) job(item, 0);
    return;
  }
  Task task(items, job);
  const std::vector<Helper*> team = Pool::instance().offer(task, workers - 1);
  task.work(0);
  for (Helper* helper : team) helper->release();
  task.throw_any_failure();
}

void parallel_ranges(uint64_t items, unsigned threads, const std::function<void(uint64_t, uint64_t)>& job) {
  constexpr uint64_t kRange = 8192;
  parallel_for((items + kRange - 1) / kRange, threads,
               [&](uint64_t range, unsigned) { job(range * kRange, std::min(items, (range + 1) * kRange)); });
}

}  // namespace ketseal
