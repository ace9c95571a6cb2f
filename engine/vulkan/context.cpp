#include "engine/vulkan/context.h"

#include <array>

#include "kernels/vulkan/interface.h"
#include "support/memory.h"

namespace ketseal::vulkan {
namespace {

Owned<VkDevice> open_device(const Adapter& adapter) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(adapter.handle, &info, nullptr, &device), "open the device");
  return {device, [](VkDevice old) { vkDestroyDevice(old, nullptr); }};
}

VkMemoryPropertyFlags properties_of(Memory memory) {
  VkMemoryPropertyFlags flags = 0;
  if (memory != Memory::readback) flags |= VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  if (memory != Memory::device)
    flags |= VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  return flags;
}

}  // namespace

Context::Context(const Adapter& adapter) : adapter_(adapter), device_(open_device(adapter)) {
  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings{};
  for (uint32_t binding = 0; binding < kBindings; ++binding) {
    bindings.at(binding) = {binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT,
                            nullptr};
  }
  set_layout_ = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = kBindings,
                        .pBindings = bindings.data()},
                       "create a descriptor layout");
  VkDescriptorSetLayout set = set_layout();
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushBytes};
  pipeline_layout_ = create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                             .setLayoutCount = 1,
                             .pSetLayouts = &set,
                             .pushConstantRangeCount = 1,
                             .pPushConstantRanges = &push},
                            "create a pipeline layout");
  pipeline_cache_ =
      create(vkCreatePipelineCache, vkDestroyPipelineCache,
             {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO}, "create a pipeline cache");
}

Buffer Context::buffer(uint64_t bytes, Memory memory) {
  Buffer buffer{.bytes = bytes};
  buffer.handle = create(vkCreateBuffer, vkDestroyBuffer,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = bytes,
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                         "create a buffer");
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device(), buffer.handle.get(), &needs);
  const VkMemoryPropertyFlags wished = memory == Memory::device ? 0 : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const uint64_t counted = memory == Memory::readback ? 0 : needs.size;
  const auto release = [this, counted](VkDevice device, VkDeviceMemory old,
                                       const VkAllocationCallbacks* callbacks) {
    vkFreeMemory(device, old, callbacks);
    allocated_bytes_ -= counted;
  };
  buffer.memory =
      create(vkAllocateMemory, release,
             {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
              .allocationSize = needs.size,
              .memoryTypeIndex = adapter_.memory_type(needs.memoryTypeBits, properties_of(memory), wished)},
             "allocate " + format_bytes(static_cast<double>(bytes)));
  allocated_bytes_ += counted;
  check(vkBindBufferMemory(device(), buffer.handle.get(), buffer.memory.get(), 0), "bind memory");
  if (memory != Memory::device) {
    void* address = nullptr;
    check(vkMapMemory(device(), buffer.memory.get(), 0, VK_WHOLE_SIZE, 0, &address), "map memory");
    buffer.mapped = {static_cast<const std::byte*>(address), bytes};
  }
  return buffer;
}

VkPipeline Context::pipeline(const Kernel& kernel) {
  Owned<VkPipeline>& pipeline =
      pipelines_[{kernel.spirv.data(), kernel.native_multiply, kernel.group_size, kernel.capacity}];
  if (!pipeline) pipeline = compile(kernel);
  return pipeline.get();
}

Owned<VkPipeline> Context::compile(const Kernel& kernel) const {
  const Owned<VkShaderModule> module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                              {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = kernel.spirv.size_bytes(),
                                               .pCode = kernel.spirv.data()},
                                              "load a kernel");
  const std::array<uint32_t, 3> values = {kernel.native_multiply ? VK_TRUE : VK_FALSE, kernel.group_size,
                                          kernel.capacity};
  const std::array<VkSpecializationMapEntry, 3> entries = {
      {{kIdNativeMultiply, 0, 4}, {kIdGroupSize, 4, 4}, {kIdCapacity, 8, 4}}};
  const VkSpecializationInfo constants{entries.size(), entries.data(), sizeof(values), values.data()};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = pipeline_layout()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device(), pipeline_cache_.get(), 1, &info, nullptr, &pipeline),
        "compile a kernel");
  return own(pipeline, vkDestroyPipeline);
}

}  // namespace ketseal::vulkan
