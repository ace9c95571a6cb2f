#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/vulkan/context.h"
#include "engine/vulkan/mutant.h"
#include "engine/vulkan/queue.h"
#include "engine/vulkan/vulkan.h"

namespace ketseal::vulkan {

// How a device is best used, within its limits.
struct Tuning {
  bool in_host_memory = false;  // The host reads and hashes the state where it lies.
  uint32_t group_size = 0;
  uint64_t tile_bytes = 0;
  uint64_t shard_bytes = 0;
};

Tuning tune(const Adapter& adapter, bool as_gpu);

// What more states may take, besides buffers of this size.
uint64_t room_for_states(const Adapter& adapter, uint64_t allocated_bytes);

// An open device, as its states share it.
struct Gpu {
  Gpu(Context& context, const VulkanOptions& options, std::vector<Replacement> replacements)
      : options(options),
        tuning(tune(context.adapter(), options.as_gpu)),
        replacements(std::move(replacements)),
        context(context),
        queue(context) {}

  Kernel kernel(Spirv spirv, uint32_t capacity = 0) const {
    for (const Replacement& replacement : replacements) {
      if (replacement.shipped.data() == spirv.data()) spirv = replacement.faulty;
    }
    return {spirv, native_multiply, tuning.group_size, capacity};
  }
  std::string_view multiply_name() const { return native_multiply ? "native" : "portable"; }
  // What one product of this width costs, in native 32-bit ones.
  uint64_t product_cost(uint32_t width) const {
    return uint64_t{width == 32 ? 1U : 6U} * (native_multiply ? 1 : 3);
  }
  uint64_t groups_for(uint64_t invocations) const {
    return (invocations + tuning.group_size - 1) / tuning.group_size;
  }

  VulkanOptions options;
  Tuning tuning;
  std::vector<Replacement> replacements;  // None, unless this is a mutant.
  Context& context;
  Queue queue;
  bool native_multiply = false;
};

}  // namespace ketseal::vulkan
