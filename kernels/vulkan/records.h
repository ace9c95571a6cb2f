#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/vulkan/interface.h"
#include "oplog/oplog.h"

// Packs gates into the records of gates.comp, and chooses their fast paths.
namespace ketseal::vulkan {

constexpr size_t kRowBytes = 16;
constexpr unsigned kFirstShardPlace = 32;

constexpr unsigned slots_at(uint32_t width) {
  return width == 32 ? kSlots32 : kSlots64;
}

struct PassLayout {
  std::span<const uint32_t> places;  // Of each op-log qubit, as interface.h has them.
  unsigned tile_qubits = 0;
  unsigned group_size = 0;
};

struct PassRecords {
  size_t last = 0;              // The op after those that it holds.
  std::vector<uint32_t> words;  // Whole rows: the trips, then the tables.
  size_t table_bytes_at = 0;
  uint32_t trips = 0;
  uint32_t turns = 0;
  uint64_t cost = 0;  // For each amplitude, in products.
};

// The most that one pass takes.
constexpr size_t kMaxPassBytes = size_t{1} << 20;

// The most that a gate adds to a pass.
size_t record_bytes(const Gate& gate, const Header& header);

// Packs as many of the gates from `first` up to `last` as one dispatch can safely run, and at least one.
// Their targets lie in the tile, which has at least as many qubits as there are slots.
PassRecords pack_pass(const Oplog& log, size_t first, size_t last, const PassLayout& layout);

}  // namespace ketseal::vulkan
