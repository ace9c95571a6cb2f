#pragma once

#include <string>
#include <vector>

#include "engine/vulkan/mutant.h"

namespace ketseal::vulkan {

// An entry of vulkan.toml, compiled.
struct Fault {
  std::string name;
  std::string fault;
  Multiply multiply = Multiply::automatic;
  bool as_gpu = false;
  std::vector<Replacement> replacements;
};

std::vector<Fault> faults();

}  // namespace ketseal::vulkan
