#include "support/memory.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>

#include "support/error.h"

namespace ketseal {
namespace {

constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

// The names that one version of cgroups uses.
struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  std::array<const char*, 2> cache;  // In memory.stat: pages that the kernel frees when it must.
};

constexpr CgroupFiles kVersion1 = {"/sys/fs/cgroup/memory",
                                   "/memory.limit_in_bytes",
                                   "/memory.usage_in_bytes",
                                   {"total_active_file", "total_inactive_file"}};
constexpr CgroupFiles kVersion2 = {
    "/sys/fs/cgroup", "/memory.max", "/memory.current", {"active_file", "inactive_file"}};

// The number after the word `label`, or with no label the number that starts the file.
std::optional<uint64_t> number_in(const std::string& path, std::string_view label = "") {
  std::ifstream file(path);
  std::string word;
  while (word != label && file >> word) continue;
  uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

uint64_t room(uint64_t limit, uint64_t used) {
  return limit - std::min(limit, used);
}

// A limit on any group above ours binds too. In a container only the topmost of them may be visible.
uint64_t cgroup_room(const std::string& root, const CgroupFiles& files, std::string group) {
  uint64_t least = kUnlimited;
  for (;; group.erase(group.rfind('/'))) {
    const std::string folder = fmt::format("{}{}{}", root, files.mount, group);
    if (const std::optional<uint64_t> limit = number_in(folder + files.limit)) {
      uint64_t used = number_in(folder + files.usage).value_or(0);
      for (const char* label : files.cache)
        used = room(used, number_in(folder + "/memory.stat", label).value_or(0));
      least = std::min(least, room(*limit, used));
    }
    if (!group.starts_with('/')) return least;
  }
}

uint64_t cgroups_room(const std::string& root) {
  uint64_t least = kUnlimited;
  std::ifstream file(root + "/proc/self/cgroup");
  std::string number, controllers, group;
  while (std::getline(file, number, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, group)) {
    if (controllers.empty()) least = std::min(least, cgroup_room(root, kVersion2, group));
    if (controllers.find("memory") != std::string::npos)
      least = std::min(least, cgroup_room(root, kVersion1, group));
  }
  return least;
}

uint64_t address_room(const std::string& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return room(limit.rlim_cur, number_in(root + "/proc/self/status", "VmSize:").value_or(0) * 1024);
}

}  // namespace

uint64_t available_memory(const std::string& root) {
  const std::optional<uint64_t> free_kib = number_in(root + "/proc/meminfo", "MemAvailable:");
  return std::min({free_kib ? *free_kib * 1024 : kUnlimited, cgroups_room(root), address_room(root)});
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}g} {}", bytes, bytes >= 999.5 ? 4 : 3, kUnits.at(unit));
}

void require_memory(double bytes, std::string_view what) {
  constexpr double kSmall = 16 << 20;
  if (bytes <= kSmall) return;
  const auto available = static_cast<double>(available_memory());
  if (bytes <= available) return;
  throw Error(ErrorKind::memory, fmt::format("{} needs {}, and {} is available", what, format_bytes(bytes),
                                             format_bytes(available)));
}

}  // namespace ketseal
