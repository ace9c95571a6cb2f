#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/cpu/cpu.h"
#include "engine/vulkan/vulkan.h"

// Faulty kernels, derived from the shipped source at build time, which show that the conformance suite can
// fail.
namespace ketseal {

template <class Options>
struct Mutant {
  std::string name;   // Such as "lost-carry".
  std::string fault;  // What is wrong with it, in a few words.
  std::string kind;   // Of the op-logs that show it: "frames", "temper", or empty for circuits.
  // The device with the faulty kernel in place, with no known-answer check and no ids. It sets the options
  // that its fault needs, such as the form of multiply, and keeps the others.
  std::function<std::unique_ptr<Device>(const Options&)> open;
};

// Those whose faulty code the instruction set of `options` can reach.
std::vector<Mutant<CpuOptions>> cpu_mutants(const CpuOptions& options);
// The mutants of one list share a Vulkan device and its compiled kernels, so only one thread may use them.
std::vector<Mutant<VulkanOptions>> vulkan_mutants();

}  // namespace ketseal
