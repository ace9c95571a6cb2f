#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "engine/vulkan/sharded.h"

namespace ketseal::vulkan {

// Brings a state's leaves to the host, for several threads at once. Device memory comes through windows of
// many leaves, of which the last few are kept, so threads that read in rising order fetch each byte once.
class LeafReader {
 public:
  explicit LeafReader(const Sharded& state);

  std::span<const std::byte> read(uint64_t leaf, std::vector<std::byte>& buffer);
  // The state has changed.
  void forget() { windows_.clear(); }

 private:
  struct Window {
    uint64_t number = 0;
    uint64_t staged_at = 0;
  };

  // Of the state's bytes from `offset`, those up to the end of its window.
  std::span<const std::byte> bytes_from(uint64_t offset);
  void fetch(uint64_t number);

  const Sharded& state_;
  uint64_t window_bytes_;
  std::mutex mutex_;
  Buffer staging_;
  std::vector<Window> windows_;  // The most recently read comes last.
};

}  // namespace ketseal::vulkan
