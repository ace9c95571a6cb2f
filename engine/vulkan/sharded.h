#pragma once

#include <cstdint>
#include <vector>

#include "engine/shards.h"
#include "engine/vulkan/gpu.h"
#include "kernels/vulkan/interface.h"
#include "support/bits.h"

namespace ketseal::vulkan {

// Idle qubits fill a tiny state up to the registers of one invocation.
ShardShape shard_shape(const Gpu& gpu, const Header& header);

// The amplitudes, in buffers of equal size, and the ways to move them that round nothing.
class Sharded {
 public:
  // Throws a memory error if they do not fit. They hold nothing until restart() or assign().
  Sharded(Gpu& gpu, const Header& header);

  Gpu& gpu() const { return gpu_; }
  const Header& header() const { return header_; }
  unsigned qubits() const { return qubits_; }
  unsigned local_qubits() const { return local_qubits_; }
  uint64_t shard_bytes() const { return buffers_.front().bytes; }
  const Buffer& shard(uint64_t number) const { return buffers_.at(number); }

  // Every amplitude whose index has a bit outside this mask is 0, and needs no work.
  uint64_t live() const { return live_; }
  uint32_t live_in_shard() const { return static_cast<uint32_t>(live_ & low_bits(local_qubits_)); }
  // Those that may hold more than zeros, and in whose index these positions are 0.
  std::vector<uint64_t> live_shards(uint64_t zero_positions = 0) const;
  void make_live(uint64_t positions) { live_ |= positions; }

  void restart();
  void assign(const Sharded& other);
  void write_leaf(uint64_t leaf, std::span<const std::byte> bytes);
  void exchange(const Exchange& exchange);
  void collapse(const Collapse& collapse);

 private:
  // Runs pairs.comp on the amplitudes at i | first and i | second, for each live i that has neither bit.
  void move_pairs(uint32_t action, uint64_t first, uint64_t second, unsigned shift);

  Gpu& gpu_;
  const Header& header_;
  unsigned qubits_;
  unsigned local_qubits_;
  std::vector<Buffer> buffers_;
  uint64_t live_ = 0;
};

}  // namespace ketseal::vulkan
