#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/monitor.h"
#include "engine/device.h"
#include "engine/vulkan/vulkan.h"
#include "oplog/oplog.h"

namespace ketseal {

// No option changes a result.
struct DeviceOptions {
  std::string device = "auto";  // Or "cpu", "vulkan", "vulkan:N" or "vulkan:NAME".
  unsigned threads = 0;         // With 0, one for each processor.
  std::string instruction_set;  // Of the CPU device; by default the fastest.
  Multiply multiply = Multiply::automatic;
  unsigned ops_per_dispatch = 0;  // Of a Vulkan device; with 0, as many as it can.
};

// The CPU, then each Vulkan device.
std::vector<DeviceInfo> list_devices();

// What DeviceOptions::instruction_set may name on this processor, fastest first.
std::vector<std::string> instruction_sets();

// A rough guess at a job of any kind, from which "auto" chooses.
struct JobSize {
  double cpu_seconds = 0;  // On one thread. With 0, as for a job too narrow to fill a GPU, the CPU is taken.
  uint64_t memory_bytes = 0;  // What the device must hold.
};

// "auto" takes a hardware GPU if the job is large enough to gain and fits it, and otherwise the CPU. A named
// device never falls back to another.
std::unique_ptr<Device> open_device_for(const DeviceOptions& options, const JobSize& size,
                                        const Monitor& monitor = {});
std::unique_ptr<Device> open_device(const DeviceOptions& options, const Oplog& log,
                                    const Monitor& monitor = {});

unsigned host_threads(const DeviceOptions& options);

}  // namespace ketseal
