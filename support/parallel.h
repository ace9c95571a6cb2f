#pragma once

#include <cstdint>
#include <functional>

namespace ketseal {

// The number of processors that this process may run on.
unsigned default_threads();

// Calls job(item, worker) once for each item below `items`, with worker below `threads`. No two calls with
// the same worker overlap. After an exception no further item starts, and the exception is thrown again.
void parallel_for(uint64_t items, unsigned threads, const std::function<void(uint64_t, unsigned)>& job);

// Calls job(first, last) on ranges that cover the items, for items that are each only nanoseconds of work.
void parallel_ranges(uint64_t items, unsigned threads, const std::function<void(uint64_t, uint64_t)>& job);

}  // namespace ketseal
