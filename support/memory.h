#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ketseal {

// What this process can still allocate: the least of free memory, its cgroup's room and its address space.
// Tests give another `root` for /proc and /sys.
uint64_t available_memory(const std::string& root = "");

// Such as "1.5 GiB". Sizes are doubles, because a refused state may need more than 2^64 bytes.
std::string format_bytes(double bytes);

// Throws a memory error, "<what> needs X, and Y is available", unless `bytes` fit. Small sizes cost no call
// to the system.
void require_memory(double bytes, std::string_view what);

}  // namespace ketseal
