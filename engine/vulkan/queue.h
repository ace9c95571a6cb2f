#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/vulkan/context.h"
#include "support/error.h"

namespace ketseal::vulkan {

struct Job {
  Kernel kernel;
  const Buffer* input = nullptr;
  const Buffer* shard = nullptr;
  const Buffer* partner = nullptr;
  uint64_t groups = 0;
  uint64_t group_cost = 0;  // Roughly, in 32-bit products.
};

// The most results that can be read at once: the hashes of the leaves of the largest shard.
constexpr size_t kResultWords = size_t{1} << 18;

// Runs commands one after another, in submissions too short for a watchdog, and checks what the kernels
// report. The host waits only in finish() and drain(), or when it is a whole submission ahead. After a device
// fault, every later command throws it again.
class Queue {
 public:
  explicit Queue(Context& context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  template <class Arguments>
  void run(const Job& job, const Arguments& arguments) {
    static_assert(sizeof(uint32_t) + sizeof(Arguments) <= kPushBytes);
    dispatch(job, std::as_bytes(std::span(&arguments, 1)));
  }
  void clear(const Buffer& buffer);
  void write(const Buffer& buffer, uint64_t offset, std::span<const std::byte> bytes);
  void copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region);

  // Waits for every command, and throws a device fault or else the lowest overflow. The results of the last
  // job stay valid until the next call.
  std::span<const uint32_t> finish(size_t result_words = 0);
  // Waits, so that buffers may be freed. A fault is kept for the next finish().
  void drain() noexcept;

 private:
  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkFence> done;
    Owned<VkDescriptorPool> descriptors;
  };

  void dispatch(const Job& job, std::span<const std::byte> arguments);
  void bind(const Job& job, VkCommandBuffer commands);
  // Where to record a command of this cost, which will run after all earlier ones.
  VkCommandBuffer next_command(uint64_t cost);
  void begin();
  void submit();
  void wait();
  void demand(VkResult result, std::string_view action);
  [[noreturn]] void fail(const std::string& message);

  Context& context_;
  VkQueue queue_ = VK_NULL_HANDLE;
  uint64_t batch_budget_;
  Buffer report_;
  Buffer readback_;
  Owned<VkCommandPool> pool_;
  std::array<Batch, 2> batches_;  // One is recorded while the other runs.
  bool recording_ = false;
  bool unchecked_ = false;  // There are commands that no finish() has seen through.
  uint64_t batch_cost_ = 0;
  uint32_t groups_ = 0;  // All so far, modulo 2^32, so that a stale report cannot pass for a new one.
  std::optional<Error> fault_;
};

// Drains the queue as it goes. It stands after the buffers that queued commands may still use.
class Draining {
 public:
  explicit Draining(Queue& queue) : queue_(queue) {}
  Draining(const Draining&) = delete;
  Draining& operator=(const Draining&) = delete;
  ~Draining() { queue_.drain(); }

 private:
  Queue& queue_;
};

}  // namespace ketseal::vulkan
