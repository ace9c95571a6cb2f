#include "engine/vulkan/vulkan.h"

#include <bit>

#include "engine/build_ids.h"
#include "engine/vulkan/frames/sampler.h"
#include "engine/vulkan/gates.h"
#include "engine/vulkan/gpu.h"
#include "engine/vulkan/products.h"
#include "engine/vulkan/state.h"
#include "engine/vulkan/temper/replicas.h"

namespace ketseal {
namespace {

static_assert(std::endian::native == std::endian::little,
              "words go to and from the kernels as they lie in memory");

DeviceInfo describe(const vulkan::Adapter& adapter, std::string_view variant) {
  const vulkan::Tuning tuning = vulkan::tune(adapter, false);
  return {.id = "vulkan:" + std::to_string(adapter.number),
          .implementation = {.implementation_id = std::string(kVulkanImplementationId),
                             .build_id = std::string(kBuildId),
                             .backend = "vulkan",
                             .device = adapter.properties.deviceName,
                             .device_type = std::string(adapter.type_name()),
                             .driver = adapter.driver,
                             .variant = std::string(variant)},
          .memory_bytes = vulkan::room_for_states(adapter, 0),
          .shard_bytes = tuning.shard_bytes,
          .tile_bytes = tuning.tile_bytes};
}

class VulkanDevice final : public Device {
 public:
  VulkanDevice(std::shared_ptr<vulkan::Context> context, const VulkanOptions& options,
               std::vector<vulkan::Replacement> replacements)
      : context_(std::move(context)), gpu_(*context_, options, std::move(replacements)) {
    if (is_mutant()) {
      gpu_.native_multiply = options.multiply != Multiply::portable;
    } else {
      vulkan::choose_multiply(gpu_);
    }
  }

  DeviceInfo info() const override {
    DeviceInfo info = describe(context_->adapter(), gpu_.multiply_name());
    if (is_mutant()) info.implementation.implementation_id = info.implementation.build_id = "";
    return info;
  }

  std::unique_ptr<State> start(const Oplog& log) override { return vulkan::start_state(gpu_, log); }

  std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job) override {
    return vulkan::start_sampler(job, gpu_);
  }

  std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job) override {
    return vulkan::start_replicas(job, gpu_);
  }

  TileShape tile_shape(const Header& header) const override { return vulkan::tile_shape(gpu_, header); }

  std::vector<Routine> routines(uint32_t width) const override {
    return {Routine::mul_wide, width == 32 ? Routine::fx64 : Routine::fx128};
  }

  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    return vulkan::answer_on(gpu_, routine, cases);
  }

 private:
  bool is_mutant() const { return !gpu_.replacements.empty(); }

  std::shared_ptr<vulkan::Context> context_;
  vulkan::Gpu gpu_;
};

}  // namespace

std::vector<DeviceInfo> vulkan_devices() {
  std::vector<DeviceInfo> devices;
  for (const vulkan::Adapter& adapter : vulkan::adapters()) devices.push_back(describe(adapter, ""));
  return devices;
}

std::unique_ptr<Device> open_vulkan(const VulkanOptions& options) {
  return vulkan::open_with(std::make_shared<vulkan::Context>(vulkan::find_adapter(options.device)), options,
                           {});
}

std::unique_ptr<Device> vulkan::open_with(std::shared_ptr<Context> context, const VulkanOptions& options,
                                          std::vector<Replacement> replacements) {
  return std::make_unique<VulkanDevice>(std::move(context), options, std::move(replacements));
}

}  // namespace ketseal
