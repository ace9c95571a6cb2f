#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "conformance/subjects.h"
#include "engine/cpu/cpu.h"
#include "engine/vulkan/vulkan.h"
#include "oplog/limits.h"

// A device, and the ways in which the suite sets it up so that every kind of position and path is reached.
namespace ketseal::conformance {

struct Setting {
  std::string name;
  OpenDevice open;
  uint32_t most_qubits = limits::kQubits;  // Small shards would make a larger state take too many buffers.
  std::vector<Path> paths = {Path{}};      // Each frames or temper op-log is run on all of them.
};

struct FaultyDevice {
  std::string name;
  std::string fault;
  std::vector<Setting> settings;
  std::string kind;  // Of the op-logs that show the fault, as in Mutant.
};

struct Target {
  std::vector<Setting> settings;  // The first is what a run with the same options uses.
  std::vector<FaultyDevice> mutants;
};

Target cpu_target(const CpuOptions& options);
// The form of multiply is the one that a run would settle on, and not `automatic`.
Target vulkan_target(const VulkanOptions& options);

}  // namespace ketseal::conformance
