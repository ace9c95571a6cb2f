// When memory runs out GMP aborts, and OpenSSL can crash. This program ends instead as it does for any other
// want of memory.
#include <gmp.h>
#include <openssl/crypto.h>

#include <cstdlib>

#include "cli/command_line.h"
#include "support/openssl.h"

namespace ketseal::cli {
namespace {

void* resized(void* block, size_t bytes) {
  block = std::realloc(block, bytes);
  if (block == nullptr && bytes != 0) exit_out_of_memory();
  return block;
}

void set_up_openssl(void* library) {
  reinterpret_cast<decltype(&CRYPTO_set_mem_functions)>(dlsym(library, "CRYPTO_set_mem_functions"))(
      [](size_t bytes, const char*, int) { return resized(nullptr, bytes); },
      [](void* block, size_t bytes, const char*, int) { return resized(block, bytes); },
      [](void* block, const char*, int) { std::free(block); });
}

[[maybe_unused]] const bool kInstalled = [] {
  mp_set_memory_functions([](size_t bytes) { return resized(nullptr, bytes); },
                          [](void* block, size_t, size_t bytes) { return resized(block, bytes); }, nullptr);
  on_opening_openssl = set_up_openssl;
  return true;
}();

}  // namespace
}  // namespace ketseal::cli
