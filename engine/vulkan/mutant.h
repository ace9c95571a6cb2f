#pragma once

#include <memory>
#include <vector>

#include "engine/vulkan/context.h"
#include "engine/vulkan/vulkan.h"

// The one way to run other kernels than the shipped ones. No option leads here.
namespace ketseal::vulkan {

struct Replacement {
  Spirv shipped;
  Spirv faulty;
};

// With any replacement, the device skips the known-answer check and has no ids. Devices that share a context
// share its compiled kernels, and a fault in one leaves the others working.
std::unique_ptr<Device> open_with(std::shared_ptr<Context> context, const VulkanOptions& options,
                                  std::vector<Replacement> replacements);

}  // namespace ketseal::vulkan
