#pragma once

#include <volk.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The Vulkan loader, found at run time, and the devices that it offers.
namespace ketseal::vulkan {

// Throws a memory or device error, "Vulkan could not <action>", unless the call succeeded.
void check(VkResult result, std::string_view action);

// A device that has not been opened.
struct Adapter {
  unsigned number = 0;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::string driver;
  uint32_t queue_family = 0;
  uint64_t buffer_bytes = 0;  // The most that one allocation holds and one binding reaches.

  bool is_software() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  bool is_discrete() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }
  std::string_view type_name() const;
  // The size of the heap that states lie in.
  uint64_t heap_bytes() const;
  // The first memory type among `allowed` that has all these properties, or else one that has those `needed`.
  uint32_t memory_type(uint32_t allowed, VkMemoryPropertyFlags needed,
                       VkMemoryPropertyFlags wished = 0) const;
};

// Those with Vulkan 1.1 and a compute queue; none if there is no loader.
const std::vector<Adapter>& adapters();

// By number or by a part of the name, in any case. With no name, a discrete GPU, then any GPU, then any
// device.
const Adapter& find_adapter(const std::string& name);

}  // namespace ketseal::vulkan
