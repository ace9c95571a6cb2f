#include "conformance/target.h"

#include "mutants/mutants.h"

namespace ketseal::conformance {
namespace {

template <class Options>
struct Variation {
  std::string name;
  Options options;
  std::vector<Path> paths;
  uint32_t most_qubits = limits::kQubits;
};

template <class Options, class Open>
std::vector<Setting> settings_of(const std::vector<Variation<Options>>& variations, const Open& open) {
  std::vector<Setting> settings;
  for (const Variation<Options>& variation : variations) {
    settings.push_back({variation.name, [open, options = variation.options] { return open(options); },
                        variation.most_qubits, variation.paths});
  }
  return settings;
}

template <class Options>
std::vector<FaultyDevice> faulty_devices(const std::vector<Mutant<Options>>& mutants,
                                         std::vector<Variation<Options>> variations) {
  // Small sizes go first, since they show the most faults.
  std::swap(variations[0], variations[1]);
  std::vector<FaultyDevice> devices;
  for (const Mutant<Options>& mutant : mutants)
    devices.push_back({mutant.name, mutant.fault, settings_of(variations, mutant.open), mutant.kind});
  return devices;
}

// Each method of sampling is paired with a way to temper, since no op-log uses both.
std::vector<Path> cpu_paths() {
  using frames::Method;
  return {
      {},
      {"tables/sliced", {Method::tables, /*piece_bytes=*/1}, {.blocks_at_once = 1, .slice_sites = 12}},
      {"sparse-tables/all-thresholds", {Method::sparse_tables}, {.all_thresholds = true}},
      {"frames/paused", {Method::frames, /*piece_bytes=*/1}, {.blocks_at_once = 2, .rounds_per_pause = 1}}};
}

std::vector<Path> vulkan_paths() {
  return {{},
          {"split",
           {.piece_bytes = 1, .dispatch_turns = 300},
           {.blocks_at_once = 1, .rounds_per_pause = 1, .all_thresholds = true}}};
}

CpuOptions small_sizes(const std::string& instruction_set) {
  return {.threads = 3, .instruction_set = instruction_set, .tile_qubits = 7, .block_qubits = 5};
}

}  // namespace

Target cpu_target(const CpuOptions& options) {
  std::vector<Variation<CpuOptions>> variations = {
      {"default", options, cpu_paths()}, {"small", small_sizes(options.instruction_set), cpu_paths()}};
  std::vector<FaultyDevice> mutants = faulty_devices(cpu_mutants(options), variations);
  const std::string usual = open_cpu(options)->info().implementation.variant;
  for (const std::string& set : cpu_instruction_sets()) {
    if (set == usual) continue;
    variations.push_back({set, {.threads = options.threads, .instruction_set = set}, cpu_paths()});
    variations.push_back({set + "-small", small_sizes(set), cpu_paths()});
  }
  return {settings_of(variations, &open_cpu), std::move(mutants)};
}

// Each pair of a form of multiply and a size of workgroup is another kernel to compile, so there are just
// two. On a GPU, `as_gpu` changes nothing. Small shards cannot hold frames or replicas.
Target vulkan_target(const VulkanOptions& options) {
  constexpr uint32_t kShardedQubits = 10;
  const std::string& device = options.device;
  const std::vector<Variation<VulkanOptions>> variations = {
      {"default", options, vulkan_paths()},
      {"small", {device, options.multiply, /*shard_qubits=*/7, /*tile_qubits=*/5}, {}, kShardedQubits},
      {"portable", {.device = device, .multiply = Multiply::portable, .as_gpu = true}, vulkan_paths()},
      {"portable-small",
       {.device = device,
        .multiply = Multiply::portable,
        .shard_qubits = 7,
        .ops_per_dispatch = 3,
        .as_gpu = true},
       {},
       kShardedQubits}};
  return {settings_of(variations, &open_vulkan), faulty_devices(vulkan_mutants(), variations)};
}

}  // namespace ketseal::conformance
