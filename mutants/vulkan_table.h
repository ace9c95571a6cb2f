#pragma once

#include <string>
#include <vector>

#include "engine/vulkan/mutant.h"
#include "kernels/vulkan/frames/steps.h"
#include "kernels/vulkan/temper/spirv.h"

namespace ketseal::vulkan {

// An entry of vulkan.toml, compiled.
struct Fault {
  std::string name;
  std::string fault;
  std::string kind;
  Multiply multiply = Multiply::automatic;
  bool as_gpu = false;
  std::vector<Replacement> replacements;
};

std::vector<Fault> faults();

}  // namespace ketseal::vulkan
