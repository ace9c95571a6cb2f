// A library for LD_PRELOAD that makes one call of a program go wrong. With FAULT=KIND and FAULT_AT=N, the
// call is the Nth of these, and "fault injected" appears on standard error:
//
//   kill    a call that changes a file is preceded by SIGKILL
//   disk    a call that needs disk space fails
//   term    a rename is followed by SIGTERM
//   malloc  an allocation fails
//   memory  an allocation fails, and so does every later one
//   device  a Vulkan submission finds the device lost
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

extern "C" void* __libc_malloc(size_t bytes);

namespace {

std::string_view fault;  // Empty until main() is about to start.
std::atomic<long> calls_left;

bool strikes(std::string_view kind) {
  if (kind != fault) return false;
  const long left = --calls_left;
  constexpr std::string_view kMark = "fault injected\n";
  if (left == 0 && write(STDERR_FILENO, kMark.data(), kMark.size()) < 0) std::abort();
  return left == 0 || (left < 0 && kind == "memory");
}

// By its version, since this library replaces dlsym().
void* real_dlsym(void* library, const char* name) {
  return reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"))(library, name);
}

#define REAL(function) reinterpret_cast<decltype(&(function))>(real_dlsym(RTLD_NEXT, #function))

bool disk_fails() {
  if (strikes("kill")) kill(getpid(), SIGKILL);
  if (!strikes("disk")) return false;
  errno = ENOSPC;
  return true;
}

PFN_vkGetInstanceProcAddr real_lookup;
PFN_vkQueueSubmit real_submit;

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  return strikes("device") ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, batches, fence);
}

PFN_vkVoidFunction lookup(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction found = real_lookup(instance, name);
  if (std::string_view(name) != "vkQueueSubmit") return found;
  real_submit = reinterpret_cast<PFN_vkQueueSubmit>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(submit);
}

using Main = int (*)(int, char**, char**);
Main real_main;

int armed_main(int count, char** arguments, char** environment) {
  const char* kind = std::getenv("FAULT");
  const char* at = std::getenv("FAULT_AT");
  if (kind == nullptr || at == nullptr) std::abort();
  calls_left = std::atol(at);
  fault = kind;
  return real_main(count, arguments, environment);
}

}  // namespace

extern "C" {

int __libc_start_main(Main main, int count, char** arguments, void* init, void* fini, void* loader,
                      void* stack) {
  real_main = main;
  return REAL(__libc_start_main)(armed_main, count, arguments, init, fini, loader, stack);
}

void* malloc(size_t bytes) noexcept {
  if (!strikes("malloc") && !strikes("memory")) return __libc_malloc(bytes);
  errno = ENOMEM;
  return nullptr;
}

size_t fwrite(const void* items, size_t size, size_t count, FILE* file) {
  return fileno(file) > STDERR_FILENO && disk_fails() ? 0 : REAL(fwrite)(items, size, count, file);
}

int fflush(FILE* file) {
  return file != nullptr && fileno(file) > STDERR_FILENO && disk_fails() ? EOF : REAL(fflush)(file);
}

int fsync(int descriptor) {
  return disk_fails() ? -1 : REAL(fsync)(descriptor);
}

int link(const char* from, const char* to) noexcept {
  return disk_fails() ? -1 : REAL(link)(from, to);
}

int rename(const char* from, const char* to) noexcept {
  const int result = disk_fails() ? -1 : REAL(rename)(from, to);
  if (strikes("term")) kill(getpid(), SIGTERM);
  return result;
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  return disk_fails() ? -1 : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

void* dlsym(void* library, const char* name) noexcept {
  void* found = real_dlsym(library, name);
  if (real_lookup != nullptr || std::string_view(name) != "vkGetInstanceProcAddr") return found;
  real_lookup = reinterpret_cast<PFN_vkGetInstanceProcAddr>(found);
  return reinterpret_cast<void*>(lookup);
}
}
