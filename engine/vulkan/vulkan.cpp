#include "engine/vulkan/vulkan.h"

#include <bit>

#include "engine/build_ids.h"
#include "engine/vulkan/gpu.h"
#include "engine/vulkan/products.h"
#include "engine/vulkan/state.h"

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
  explicit VulkanDevice(const VulkanOptions& options) : gpu_(vulkan::find_adapter(options.device), options) {
    vulkan::choose_multiply(gpu_);
  }

  DeviceInfo info() const override { return describe(gpu_.context.adapter(), gpu_.multiply_name()); }

  std::unique_ptr<State> start(const Oplog& log) override { return vulkan::start_state(gpu_, log); }

  std::vector<Routine> routines(uint32_t width) const override {
    return {Routine::mul_wide, width == 32 ? Routine::fx64 : Routine::fx128};
  }

  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    return vulkan::answer_on(gpu_, routine, cases);
  }

 private:
  vulkan::Gpu gpu_;
};

}  // namespace

std::vector<DeviceInfo> vulkan_devices() {
  std::vector<DeviceInfo> devices;
  for (const vulkan::Adapter& adapter : vulkan::adapters()) devices.push_back(describe(adapter, ""));
  return devices;
}

std::unique_ptr<Device> open_vulkan(const VulkanOptions& options) {
  return std::make_unique<VulkanDevice>(options);
}

}  // namespace ketseal
