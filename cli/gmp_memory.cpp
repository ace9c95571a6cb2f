// The compiler's arithmetic runs on GMP, which aborts when memory runs out. This program ends as it does for
// any other want of memory; no file is being written at the time.
#include <gmp.h>

#include <cstdlib>

#include "cli/command_line.h"

namespace ketseal::cli {
namespace {

void* present(void* block) {
  if (block == nullptr) exit_out_of_memory();
  return block;
}

[[maybe_unused]] const bool kInstalled = [] {
  mp_set_memory_functions(
      [](size_t bytes) { return present(std::malloc(bytes)); },
      [](void* block, size_t, size_t bytes) { return present(std::realloc(block, bytes)); }, nullptr);
  return true;
}();

}  // namespace
}  // namespace ketseal::cli
