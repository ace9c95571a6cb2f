#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include "engine/vulkan/driver.h"
#include "kernels/vulkan/spirv.h"

namespace ketseal::vulkan {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// Memory that the host maps is coherent.
enum class Memory { device, device_mapped, readback };

struct Buffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  uint64_t bytes = 0;
  std::span<const std::byte> mapped;
};

// A kernel and the values of its specialization constants.
struct Kernel {
  Spirv spirv;
  bool native_multiply = false;
  uint32_t group_size = 0;
  uint32_t capacity = 0;
};

// The least that every device offers.
constexpr uint32_t kPushBytes = 128;

// An open device, and the objects that are made from it. They must all go before it does.
class Context {
 public:
  explicit Context(const Adapter& adapter);

  const Adapter& adapter() const { return adapter_; }
  VkDevice device() const { return device_.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkPipelineLayout pipeline_layout() const { return pipeline_layout_.get(); }

  Buffer buffer(uint64_t bytes, Memory memory);
  // What the buffers take of the device's own heap.
  uint64_t allocated_bytes() const { return allocated_bytes_; }
  // Compiled when first asked for.
  VkPipeline pipeline(const Kernel& kernel);

  // Calls one of the vkCreate functions, and keeps the matching vkDestroy for later.
  template <class Info, class Handle, class Destroy>
  Owned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       Destroy destroy, const std::type_identity_t<Info>& info,
                       std::string_view action) const {
    Handle handle = VK_NULL_HANDLE;
    check(make(device(), &info, nullptr, &handle), action);
    return own(handle, destroy);
  }

 private:
  template <class Handle, class Destroy>
  Owned<Handle> own(Handle handle, Destroy destroy) const {
    return {handle, [device = device(), destroy](Handle old) { destroy(device, old, nullptr); }};
  }

  Owned<VkPipeline> compile(const Kernel& kernel) const;

  const Adapter& adapter_;
  Owned<VkDevice> device_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> pipeline_layout_;
  Owned<VkPipelineCache> pipeline_cache_;
  std::map<std::tuple<const uint32_t*, bool, uint32_t, uint32_t>, Owned<VkPipeline>> pipelines_;
  uint64_t allocated_bytes_ = 0;
};

}  // namespace ketseal::vulkan
