#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/device.h"

namespace ketseal {

// No option changes a result; tests force the sizes small.
struct CpuOptions {
  unsigned threads = 1;
  std::string instruction_set;  // One of cpu_instruction_sets(); by default the first.
  unsigned tile_qubits = 15;    // A tile stays in the second-level cache.
  unsigned block_qubits = 10;   // A block, unpacked, stays in the first-level cache.
};

// Those that are compiled in and that this processor runs, fastest first.
std::vector<std::string> cpu_instruction_sets();

std::unique_ptr<Device> open_cpu(const CpuOptions& options);

}  // namespace ketseal
