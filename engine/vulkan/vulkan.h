#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/device.h"

namespace ketseal {

enum class Multiply { automatic, native, portable };

// No option changes a result. A size of 0 takes the best that the device allows; tests force them small.
struct VulkanOptions {
  std::string device;  // A number or a part of a name; by default a hardware GPU if there is one.
  Multiply multiply = Multiply::automatic;
  unsigned shard_qubits = 0;
  unsigned tile_qubits = 0;
  unsigned ops_per_dispatch = 0;
  // Treats a driver that runs on the CPU as a GPU: large workgroups, staged reads, leaves hashed by a kernel.
  bool as_gpu = false;
};

// Empty where there is no Vulkan loader or driver. The form of multiply is known only once a device is open.
std::vector<DeviceInfo> vulkan_devices();

// Throws a device error if there is no such device, or if it fails the known-answer check.
std::unique_ptr<Device> open_vulkan(const VulkanOptions& options);

}  // namespace ketseal
