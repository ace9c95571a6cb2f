#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cpu/kernels.h"

// A second copy of the CPU kernels, which holds every fault of cpu.toml behind a switch.
namespace ketseal::cpu::faulty {

constexpr size_t kNoFault = SIZE_MAX;

// The number of the one fault that is on.
inline thread_local size_t active_fault = kNoFault;

std::vector<InstructionSet> instruction_sets();

}  // namespace ketseal::cpu::faulty
