#include "oplog/shots/format.h"

#include "oplog/shots/words.h"

namespace ketseal::shots {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"01", "b8", "r8", "ptb64", "hits", "dets"};

// Stores as much of the value as fits. What spills past a row's end is written over by the next row.
template <class Value>
void store(const Value& value, std::span<uint8_t> place) {
  if (place.size() >= sizeof value) {
    std::memcpy(place.data(), &value, sizeof value);
  } else {
    std::memcpy(place.data(), &value, place.size());
  }
}

}  // namespace

std::optional<Format> format_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Format>(found - kNames.begin());
}

std::string_view name_of(Format format) {
  return kNames.at(static_cast<size_t>(format));
}

void pack(const Rows& rows, std::span<uint8_t> packed) {
  const size_t bytes = row_bytes(rows.bits);
  // All but the last word can be copied as they are, where they start at a whole byte.
  const size_t copied = rows.first_bit % 8 == 0 && bytes > 8 ? bytes - 8 : 0;
  for (size_t shot = 0; shot < rows.count; ++shot) {
    if (copied != 0)
      std::memcpy(&packed[shot * bytes], rows.data + shot * rows.stride + rows.first_bit / 8, copied);
    for (size_t byte = copied; byte < bytes; byte += 8) {
      store(word_at(rows, shot, 8 * byte), packed.first(rows.count * bytes).subspan(shot * bytes + byte));
    }
  }
}

void unpack(const Rows& rows, std::span<uint8_t> unpacked) {
  for (size_t shot = 0; shot < rows.count; ++shot) {
    for (uint64_t bit = 0; bit < rows.bits; bit += 64) {
      store(spread(word_at(rows, shot, bit), 0),
            unpacked.first(rows.count * rows.bits).subspan(shot * rows.bits + bit));
    }
  }
}

}  // namespace ketseal::shots
