#include "engine/vulkan/gpu.h"

#include <algorithm>
#include <bit>

#include "support/memory.h"

namespace ketseal::vulkan {
namespace {

// A software driver runs a group on one thread and pays for each invocation at every barrier.
constexpr uint32_t kSoftwareGroupSize = 32;
constexpr uint32_t kGpuGroupSize = 256;
// A larger tile would leave too few groups on each compute unit.
constexpr uint32_t kMaxTileBytes = 32768;
// For records, results and the driver's own needs.
constexpr uint64_t kReservedBytes = uint64_t{64} << 20;

}  // namespace

Tuning tune(const Adapter& adapter, bool as_gpu) {
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  const bool software = adapter.is_software() && !as_gpu;
  return {.in_host_memory = software,
          .group_size = std::bit_floor(
              std::min({software ? kSoftwareGroupSize : kGpuGroupSize, limits.maxComputeWorkGroupSize[0],
                        limits.maxComputeWorkGroupInvocations})),
          .tile_bytes = std::bit_floor(std::min(kMaxTileBytes, limits.maxComputeSharedMemorySize)),
          .shard_bytes = std::bit_floor(adapter.buffer_bytes)};
}

uint64_t room_for_states(const Adapter& adapter, uint64_t allocated_bytes) {
  // A software driver's heap has a nominal size, which its allocations may pass.
  uint64_t room = UINT64_MAX;
  if (!adapter.is_software()) room = adapter.heap_bytes() - std::min(adapter.heap_bytes(), allocated_bytes);
  if (!adapter.is_discrete()) room = std::min(room, available_memory());
  return room - std::min(room, kReservedBytes);
}

}  // namespace ketseal::vulkan
