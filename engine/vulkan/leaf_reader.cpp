#include "engine/vulkan/leaf_reader.h"

#include <algorithm>

namespace ketseal::vulkan {
namespace {

constexpr uint64_t kWindowBytes = uint64_t{1} << 20;
constexpr uint64_t kWindows = 32;

}  // namespace

LeafReader::LeafReader(const Sharded& state)
    : state_(state), window_bytes_(std::min(kWindowBytes, state.shard_bytes())) {}

std::span<const std::byte> LeafReader::read(uint64_t leaf, std::vector<std::byte>& buffer) {
  const uint64_t size = state_.header().amplitude_bytes() * bit(state_.header().leaf_qubits());
  const std::scoped_lock lock(mutex_);
  state_.gpu().queue.finish();
  if (state_.gpu().tuning.in_host_memory && size <= window_bytes_) return bytes_from(leaf * size).first(size);
  buffer.clear();
  while (buffer.size() < size) {
    const std::span<const std::byte> piece =
        bytes_from(leaf * size + buffer.size()).first(std::min(size, window_bytes_));
    buffer.insert(buffer.end(), piece.begin(), piece.end());
  }
  return buffer;
}

std::span<const std::byte> LeafReader::bytes_from(uint64_t offset) {
  const uint64_t skipped = offset % window_bytes_;
  if (state_.gpu().tuning.in_host_memory) {
    const Buffer& shard = state_.shard(offset / state_.shard_bytes());
    return shard.mapped.subspan(offset % state_.shard_bytes(), window_bytes_ - skipped);
  }
  const auto window = std::ranges::find(windows_, offset / window_bytes_, &Window::number);
  if (window == windows_.end()) {
    fetch(offset / window_bytes_);
  } else {
    std::rotate(window, window + 1, windows_.end());
  }
  return staging_.mapped.subspan(windows_.back().staged_at + skipped, window_bytes_ - skipped);
}

void LeafReader::fetch(uint64_t number) {
  Gpu& gpu = state_.gpu();
  if (!staging_.handle) {
    const uint64_t state_bytes = state_.shard_bytes() << (state_.qubits() - state_.local_qubits());
    staging_ = gpu.context.buffer(std::min(kWindows * window_bytes_, state_bytes), Memory::readback);
  }
  Window window{number, windows_.size() * window_bytes_};
  if (windows_.size() == kWindows) {
    window.staged_at = windows_.front().staged_at;
    windows_.erase(windows_.begin());
  }
  const uint64_t offset = number * window_bytes_;
  gpu.queue.copy(state_.shard(offset / state_.shard_bytes()), staging_,
                 {offset % state_.shard_bytes(), window.staged_at, window_bytes_});
  gpu.queue.finish();
  windows_.push_back(window);
}

}  // namespace ketseal::vulkan
