#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "support/parallel.h"
#include "tests/common/scratch.h"

namespace ketseal {
namespace {

// Each worker adds to a plain counter of its own, so ThreadSanitizer sees any overlap.
uint64_t sum_below(uint64_t items, unsigned threads, unsigned depth = 0) {
  std::vector<uint64_t> sums(threads);
  parallel_for(items, threads, [&](uint64_t item, unsigned worker) {
    sums.at(worker) += depth == 0 ? item : sum_below(items, threads, depth - 1);
  });
  uint64_t total = 0;
  for (const uint64_t sum : sums) total += sum;
  return total;
}

// Returns only if that many threads are at work at once.
void meet(unsigned threads) {
  std::latch all_here(threads);
  parallel_for(threads, threads, [&](uint64_t, unsigned) { all_here.arrive_and_wait(); });
}

TEST_CASE("every item runs once, on any number of threads") {
  for (const unsigned threads : {1, 2, 3, 40}) {
    meet(threads);
    for (uint64_t items = 0; items < 200; ++items)
      CHECK(sum_below(items, threads) == items * (items - 1) / 2);
  }
}

TEST_CASE("calls may nest, and come from several threads at once") {
  std::atomic<unsigned> wrong = 0;
  {
    std::vector<std::jthread> callers;
    for (unsigned threads = 2; threads < 6; ++threads) {
      callers.emplace_back([&wrong, threads] {
        for (int round = 0; round < 50; ++round) wrong += sum_below(10, threads, 2) == 4500 ? 0 : 1;
      });
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a helper's exception reaches the caller") {
  std::latch both_here(2);
  const auto job = [&](uint64_t, unsigned worker) {
    both_here.arrive_and_wait();
    if (worker == 1) throw Error(ErrorKind::input, "from the helper");
  };
  CHECK(test::failure_of([&] { parallel_for(2, 2, job); }) == "input: from the helper");
  meet(2);
}

TEST_CASE("a forked child gets threads of its own") {
  meet(3);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    meet(3);
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

}  // namespace
}  // namespace ketseal
