#include "engine/vulkan/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "kernels/vulkan/interface.h"
#include "support/bits.h"

namespace ketseal::vulkan {
namespace {

constexpr uint32_t kBatchCommands = 1024;
constexpr uint64_t kMaxGroups = 65535;
constexpr size_t kMaxUpdateBytes = 65536;
constexpr uint64_t kBatchUpdates = 64;  // Of the largest size: their bytes lie in the command buffer.
constexpr uint64_t kReportBytes = sizeof(Report) + kResultWords * sizeof(uint32_t);

// In products: meant to take a slow device of each type a few tenths of a second.
uint64_t batch_budget(const Adapter& adapter) {
  if (adapter.is_software()) return bit(27);
  return adapter.is_discrete() ? bit(34) : bit(31);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = accesses};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                       stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace

Queue::Queue(Context& context)
    : context_(context),
      batch_budget_(batch_budget(context.adapter())),
      report_(context.buffer(kReportBytes, Memory::device)),
      readback_(context.buffer(kReportBytes, Memory::readback)) {
  const uint32_t family = context.adapter().queue_family;
  vkGetDeviceQueue(context.device(), family, 0, &queue_);
  pool_ = context.create(vkCreateCommandPool, vkDestroyCommandPool,
                         {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                          .queueFamilyIndex = family},
                         "create a command pool");
  const VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool_.get(),
                                             .commandBufferCount = 1};
  const VkDescriptorPoolSize descriptors{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kBatchCommands * kBindings};
  for (Batch& batch : batches_) {
    check(vkAllocateCommandBuffers(context.device(), &commands, &batch.commands), "create a command buffer");
    batch.done =
        context.create(vkCreateFence, vkDestroyFence,
                       {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT},
                       "create a fence");
    batch.descriptors = context.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kBatchCommands,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &descriptors},
                                       "create a descriptor pool");
  }
  vkCmdFillBuffer(next_command(0), report_.handle.get(), 0, sizeof(Report), 0);
}

Queue::~Queue() {
  vkQueueWaitIdle(queue_);
}

void Queue::dispatch(const Job& job, std::span<const std::byte> arguments) {
  VkPipeline pipeline = context_.pipeline(job.kernel);
  const uint64_t at_once = std::clamp<uint64_t>(batch_budget_ / job.group_cost, 1, kMaxGroups);
  std::array<uint32_t, kPushBytes / sizeof(uint32_t)> push{};
  std::memcpy(&push[1], arguments.data(), arguments.size());
  for (uint64_t first = 0; first < job.groups; first += at_once) {
    const uint64_t groups = std::min(at_once, job.groups - first);
    VkCommandBuffer commands = next_command(groups * job.group_cost);
    push[0] = static_cast<uint32_t>(first);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bind(job, commands);
    vkCmdPushConstants(commands, context_.pipeline_layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushBytes,
                       push.data());
    vkCmdDispatch(commands, static_cast<uint32_t>(groups), 1, 1);
    groups_ += static_cast<uint32_t>(groups);
  }
}

void Queue::bind(const Job& job, VkCommandBuffer commands) {
  VkDescriptorSetLayout layout = context_.set_layout();
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = batches_[0].descriptors.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  demand(vkAllocateDescriptorSets(context_.device(), &info, &set), "allocate descriptors");
  std::array<const Buffer*, kBindings> buffers{};
  buffers[kBindingReport] = &report_;
  buffers[kBindingInput] = job.input;
  buffers[kBindingShard] = job.shard;
  buffers[kBindingPartner] = job.partner;
  for (uint32_t binding = 0; binding < kBindings; ++binding) {
    const Buffer* buffer = buffers.at(binding);
    if (buffer == nullptr) continue;
    const VkDescriptorBufferInfo range{buffer->handle.get(), 0, buffer->bytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &range};
    vkUpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
  }
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, context_.pipeline_layout(), 0, 1, &set, 0,
                          nullptr);
}

void Queue::clear(const Buffer& buffer) {
  vkCmdFillBuffer(next_command(buffer.bytes), buffer.handle.get(), 0, buffer.bytes, 0);
}

void Queue::write(const Buffer& buffer, uint64_t offset, std::span<const std::byte> bytes) {
  for (size_t done = 0; done < bytes.size(); done += kMaxUpdateBytes) {
    const size_t size = std::min(kMaxUpdateBytes, bytes.size() - done);
    VkCommandBuffer commands = next_command(batch_budget_ / kBatchUpdates / kMaxUpdateBytes * size);
    vkCmdUpdateBuffer(commands, buffer.handle.get(), offset + done, size, &bytes[done]);
  }
}

void Queue::copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region) {
  vkCmdCopyBuffer(next_command(region.size), from.handle.get(), to.handle.get(), 1, &region);
}

std::span<const uint32_t> Queue::finish(size_t result_words) {
  if (!unchecked_ && !fault_) return {};
  copy(report_, readback_, {0, 0, sizeof(Report) + result_words * sizeof(uint32_t)});
  VkCommandBuffer commands = next_command(0);
  vkCmdFillBuffer(commands, report_.handle.get(), offsetof(Report, overflow), sizeof(uint32_t), 0);
  barrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  wait();
  unchecked_ = false;

  Report report{};
  std::memcpy(&report, readback_.mapped.data(), sizeof(report));
  if ((report.faults & kFaultRecord) != 0) fail("a kernel met a malformed record");
  if ((report.faults & kFaultIndex) != 0) fail("a kernel met an index outside the state");
  if (report.faults != 0) fail("the driver dropped work: a kernel's loops were cut short");
  if (report.groups != groups_) {
    fail(
        fmt::format("the driver dropped work: {} of its workgroups did not finish", groups_ - report.groups));
  }
  if (report.overflow != 0) throw overflow_error(~report.overflow);
  return {reinterpret_cast<const uint32_t*>(&readback_.mapped[sizeof(Report)]), result_words};
}

void Queue::drain() noexcept {
  try {
    wait();
  } catch (const Error&) {
    vkQueueWaitIdle(queue_);
  }
}

VkCommandBuffer Queue::next_command(uint64_t cost) {
  if (fault_) throw Error(*fault_);
  cost = std::max(cost, batch_budget_ / kBatchCommands);
  if (recording_ && batch_cost_ + cost > batch_budget_) submit();
  if (!recording_) begin();
  batch_cost_ += cost;
  unchecked_ = true;
  barrier(batches_[0].commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT |
              VK_ACCESS_TRANSFER_WRITE_BIT);
  return batches_[0].commands;
}

void Queue::begin() {
  std::swap(batches_[0], batches_[1]);
  const Batch& batch = batches_[0];
  VkFence done = batch.done.get();
  demand(vkWaitForFences(context_.device(), 1, &done, VK_TRUE, UINT64_MAX), "finish its work");
  demand(vkResetDescriptorPool(context_.device(), batch.descriptors.get(), 0), "reset descriptors");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  demand(vkBeginCommandBuffer(batch.commands, &info), "record commands");
  recording_ = true;
  batch_cost_ = 0;
}

void Queue::submit() {
  const Batch& batch = batches_[0];
  VkFence done = batch.done.get();
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch.commands};
  recording_ = false;
  demand(vkEndCommandBuffer(batch.commands), "record commands");
  demand(vkResetFences(context_.device(), 1, &done), "reset a fence");
  demand(vkQueueSubmit(queue_, 1, &info, done), "submit work");
}

void Queue::wait() {
  if (fault_) throw Error(*fault_);
  if (recording_) submit();
  const std::array<VkFence, 2> fences = {batches_[0].done.get(), batches_[1].done.get()};
  demand(vkWaitForFences(context_.device(), fences.size(), fences.data(), VK_TRUE, UINT64_MAX),
         "finish its work");
}

void Queue::demand(VkResult result, std::string_view action) {
  try {
    check(result, action);
  } catch (const Error& error) {
    fault_ = error;
    throw;
  }
}

void Queue::fail(const std::string& message) {
  fault_ = Error(ErrorKind::device, fmt::format("{}: {}", context_.adapter().properties.deviceName, message));
  throw Error(*fault_);
}

}  // namespace ketseal::vulkan
