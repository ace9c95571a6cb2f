#include "oplog/shots/format.h"

#include "oplog/shots/words.h"

namespace ketseal::shots {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"01", "b8", "r8", "ptb64", "hits", "dets"};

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
  const size_t total = rows.count * bytes;
  for (size_t shot = 0; shot < rows.count; ++shot) {
    for (size_t byte = 0; byte < bytes; byte += 8) {
      // A whole word may spill into the next row, which is written afterwards.
      const uint64_t word = word_at(rows, shot, 8 * byte);
      const size_t place = shot * bytes + byte;
      if (total - place >= sizeof word) {
        std::memcpy(&packed[place], &word, sizeof word);
      } else {
        std::memcpy(&packed[place], &word, total - place);
      }
    }
  }
}

}  // namespace ketseal::shots
