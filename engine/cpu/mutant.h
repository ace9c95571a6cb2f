#pragma once

#include <cstddef>
#include <memory>

#include "engine/cpu/cpu.h"
#include "kernels/cpu/kernels.h"

// The one way to run other kernels than the shipped ones. No option leads here.
namespace ketseal::cpu {

// Which of instruction_sets() the options choose. Throws a device error if the processor has no such set.
size_t instruction_set_number(const CpuOptions& options);

// The device has no ids.
std::unique_ptr<Device> open_mutant(const CpuOptions& options, const InstructionSet& faulty);

}  // namespace ketseal::cpu
