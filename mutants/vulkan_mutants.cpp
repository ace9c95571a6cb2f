#include <map>

#include "mutants/mutants.h"
#include "mutants/vulkan_table.h"

namespace ketseal {

std::vector<Mutant<VulkanOptions>> vulkan_mutants() {
  // Compiling a kernel takes longer than catching a mutant, so the sound ones are compiled once for all.
  const auto contexts = std::make_shared<std::map<unsigned, std::shared_ptr<vulkan::Context>>>();
  std::vector<Mutant<VulkanOptions>> mutants;
  for (const vulkan::Fault& fault : vulkan::faults()) {
    const auto open = [contexts, fault](VulkanOptions options) {
      if (fault.multiply != Multiply::automatic) options.multiply = fault.multiply;
      options.as_gpu = options.as_gpu || fault.as_gpu;
      const vulkan::Adapter& adapter = vulkan::find_adapter(options.device);
      std::shared_ptr<vulkan::Context>& context = (*contexts)[adapter.number];
      if (!context) context = std::make_shared<vulkan::Context>(adapter);
      return vulkan::open_with(context, options, fault.replacements);
    };
    mutants.push_back({fault.name, fault.fault, fault.kind, open});
  }
  return mutants;
}

}  // namespace ketseal
