#include "engine/vulkan/sharded.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/vulkan/records.h"
#include "support/memory.h"

namespace ketseal::vulkan {
namespace {

// A state this small fits in what room_for_states() holds back, so the system need not be asked.
constexpr uint64_t kSmallStateBytes = 65536;

void require_room(const Context& context, const Header& header) {
  if (header.state_bytes() <= kSmallStateBytes) return;
  const uint64_t room = room_for_states(context.adapter(), context.allocated_bytes());
  if (header.state_bytes() <= room) return;
  throw Error(
      ErrorKind::memory,
      fmt::format("a state of {} qubits at width {} needs {}, and {} is available on {}", header.qubits,
                  header.width, format_bytes(static_cast<double>(header.state_bytes())),
                  format_bytes(static_cast<double>(room)), context.adapter().properties.deviceName));
}

}  // namespace

ShardShape shard_shape(const Gpu& gpu, const Header& header) {
  const unsigned qubits = std::max(header.qubits, slots_at(header.width));
  const unsigned most = std::min(qubits, lowest_bit(gpu.tuning.shard_bytes / header.amplitude_bytes()));
  const unsigned asked = gpu.options.shard_qubits;
  return {qubits, asked == 0 ? most : std::clamp(asked, slots_at(header.width), most)};
}

Sharded::Sharded(Gpu& gpu, const Header& header)
    : gpu_(gpu),
      header_(header),
      qubits_(shard_shape(gpu, header).qubits),
      local_qubits_(shard_shape(gpu, header).local_qubits) {
  require_room(gpu.context, header);
  const Memory memory = gpu.tuning.in_host_memory ? Memory::device_mapped : Memory::device;
  for (uint64_t number = 0; number < bit(qubits_ - local_qubits_); ++number) {
    buffers_.push_back(gpu.context.buffer(header.amplitude_bytes() * bit(local_qubits_), memory));
  }
}

std::vector<uint64_t> Sharded::live_shards(uint64_t zero_positions) const {
  const uint64_t varying = (live_ & ~zero_positions) >> local_qubits_;
  std::vector<uint64_t> numbers(bit(count_bits(varying)));
  for (size_t k = 0; k < numbers.size(); ++k) numbers[k] = deposit(k, varying);
  return numbers;
}

void Sharded::restart() {
  for (const Buffer& buffer : buffers_) gpu_.queue.clear(buffer);
  // At width 32, the high word of this is the imaginary part.
  const int64_t one = header_.one();
  gpu_.queue.write(shard(0), 0, std::as_bytes(std::span(&one, 1)));
  live_ = 0;
}

void Sharded::assign(const Sharded& other) {
  for (size_t number = 0; number < buffers_.size(); ++number) {
    gpu_.queue.copy(other.shard(number), shard(number), {0, 0, shard_bytes()});
  }
  live_ = other.live_;
}

void Sharded::write_leaf(uint64_t leaf, std::span<const std::byte> bytes) {
  const uint64_t piece = std::min<uint64_t>(bytes.size(), shard_bytes());
  for (uint64_t at = 0; at < bytes.size(); at += piece) {
    const uint64_t offset = leaf * bytes.size() + at;
    gpu_.queue.write(shard(offset / shard_bytes()), offset % shard_bytes(), bytes.subspan(at, piece));
  }
  live_ |= leaf << header_.leaf_qubits() | low_bits(header_.leaf_qubits());
}

void Sharded::exchange(const Exchange& exchange) {
  const uint64_t both = bit(exchange.low) | bit(exchange.high);
  if ((live_ & both) == 0) return;
  move_pairs(kPairSwap, bit(exchange.low), bit(exchange.high), 0);
  if ((live_ & both) != both) live_ ^= both;
}

void Sharded::collapse(const Collapse& collapse) {
  const uint32_t on_one = collapse.to_zero ? kPairMoveSecondToFirst : kPairKeepSecond;
  const uint32_t action = collapse.outcome ? on_one : kPairKeepFirst;
  move_pairs(action, 0, bit(collapse.qubit), collapse.shift);
  if (action != kPairKeepSecond) live_ &= ~bit(collapse.qubit);
}

void Sharded::move_pairs(uint32_t action, uint64_t first, uint64_t second, unsigned shift) {
  const uint64_t local = low_bits(local_qubits_);
  const PairsArguments arguments{.action = action,
                                 .indices = static_cast<uint32_t>(live_in_shard() & ~(first | second)),
                                 .shard_bit = static_cast<uint32_t>(first & local),
                                 .partner_bit = static_cast<uint32_t>(second & local),
                                 .shift = shift};
  const uint64_t pairs = bit(count_bits(arguments.indices));
  for (const uint64_t number : live_shards(first | second)) {
    gpu_.queue.run({.kernel = gpu_.kernel(header_.width == 32 ? kPairs32 : kPairs64),
                    .shard = &shard(number | first >> local_qubits_),
                    .partner = &shard(number | second >> local_qubits_),
                    .groups = gpu_.groups_for((pairs + kPairsPerInvocation - 1) / kPairsPerInvocation),
                    .group_cost = uint64_t{gpu_.tuning.group_size} * kPairsPerInvocation * header_.width},
                   arguments);
  }
}

}  // namespace ketseal::vulkan
