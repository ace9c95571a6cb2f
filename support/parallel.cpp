#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

namespace ketseal {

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
  std::atomic<uint64_t> next = 0;
  std::vector<std::exception_ptr> failures(workers);
#pragma omp parallel for num_threads(workers) schedule(static, 1)
  for (unsigned worker = 0; worker < workers; ++worker) {
    try {
      for (uint64_t item = next++; item < items; item = next++) job(item, worker);
    } catch (...) {
      failures[worker] = std::current_exception();
      next = items;
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void parallel_ranges(uint64_t items, unsigned threads, const std::function<void(uint64_t, uint64_t)>& job) {
  constexpr uint64_t kRange = 8192;
  parallel_for((items + kRange - 1) / kRange, threads,
               [&](uint64_t range, unsigned) { job(range * kRange, std::min(items, (range + 1) * kRange)); });
}

}  // namespace ketseal
