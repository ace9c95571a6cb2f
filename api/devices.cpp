#include "api/devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "engine/cpu/cpu.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

constexpr std::string_view kVulkanPrefix = "vulkan:";

// A GPU needs a job that outlasts its driver's start.
constexpr double kGpuSeconds = 0.5;

JobSize size_of(const Oplog& log) {
  constexpr uint32_t kGpuQubits = 20;  // A smaller state does not fill a GPU.
  constexpr double kAmplitudeOpsPerSecond = 4e9;
  if (log.header.qubits < kGpuQubits) return {};
  const double work = std::ldexp(static_cast<double>(log.ops.size()), static_cast<int>(log.header.qubits));
  return {work / kAmplitudeOpsPerSecond, log.header.state_bytes()};
}

// Listing Vulkan's devices loads every driver, software ones too, which costs a CPU run time and memory.
bool has_gpu_node() {
  constexpr std::array kNodes = {"/dev/dri", "/dev/nvidiactl", "/dev/dxg"};
  std::error_code missing;
  return std::ranges::any_of(kNodes,
                             [&](const char* node) { return std::filesystem::exists(node, missing); });
}

std::unique_ptr<Device> open_named_vulkan(std::string_view id, const DeviceOptions& options) {
  return open_vulkan({.device = std::string(id.substr(std::min(id.size(), kVulkanPrefix.size()))),
                      .multiply = options.multiply,
                      .ops_per_dispatch = options.ops_per_dispatch});
}

// Null if there is none that holds the job and works.
std::unique_ptr<Device> open_gpu(const DeviceOptions& options, uint64_t bytes, const Monitor& monitor) {
  const std::vector<DeviceInfo> devices = vulkan_devices();
  for (const std::string_view type : {"discrete_gpu", "virtual_gpu", "integrated_gpu"}) {
    for (const DeviceInfo& info : devices) {
      if (info.implementation.device_type != type || info.memory_bytes < bytes) continue;
      try {
        return open_named_vulkan(info.id, options);
      } catch (const Error& error) {
        monitor.note(fmt::format("not using {}: {}", info.id, error.what()));
      }
    }
  }
  return nullptr;
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices = vulkan_devices();
  devices.insert(devices.begin(), open_cpu({})->info());
  devices.front().memory_bytes = available_memory();
  return devices;
}

std::vector<std::string> instruction_sets() {
  return cpu_instruction_sets();
}

std::unique_ptr<Device> open_device_for(const DeviceOptions& options, const JobSize& size,
                                        const Monitor& monitor) {
  const std::string& name = options.device;
  if (name == "vulkan" || (name.starts_with(kVulkanPrefix) && name != kVulkanPrefix)) {
    return open_named_vulkan(name, options);
  }
  if (name != "auto" && name != "cpu") {
    throw Error(
        ErrorKind::usage,
        fmt::format("found the device '{}', expected auto, cpu, vulkan, vulkan:N or vulkan:NAME", name));
  }
  const unsigned threads = host_threads(options);
  const bool gains_from_gpu = size.cpu_seconds >= kGpuSeconds * threads;
  if (name == "auto" && options.instruction_set.empty() && gains_from_gpu && has_gpu_node()) {
    if (std::unique_ptr<Device> gpu = open_gpu(options, size.memory_bytes, monitor)) return gpu;
  }
  return open_cpu({.threads = threads, .instruction_set = options.instruction_set});
}

std::unique_ptr<Device> open_device(const DeviceOptions& options, const Oplog& log, const Monitor& monitor) {
  return open_device_for(options, size_of(log), monitor);
}

unsigned host_threads(const DeviceOptions& options) {
  return options.threads != 0 ? options.threads : default_threads();
}

}  // namespace ketseal
