#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// Stim's six formats for files of shots. In memory a shot is a row of bytes, in which bit k is bit k % 8 of
// byte k / 8. Rows follow one another with no gap, and their spare bits are 0: the same as the format b8.
namespace ketseal::shots {

enum class Format { text01, b8, r8, ptb64, hits, dets };

constexpr std::string_view kFormatNames = "01, b8, r8, ptb64, hits or dets";

// A ptb64 file holds whole groups of this many shots.
constexpr size_t kGroupShots = 64;

std::optional<Format> format_named(std::string_view name);
std::string_view name_of(Format format);

constexpr size_t row_bytes(uint64_t bits) {
  return (bits + 7) / 8;
}

// What the bits of a row are, in this order. Only `dets` tells them apart.
struct Columns {
  uint64_t measurements = 0;
  uint64_t detectors = 0;
  uint64_t observables = 0;

  uint64_t bits() const { return measurements + detectors + observables; }
  size_t bytes() const { return row_bytes(bits()); }
};

// Some neighbouring bits of each of `count` rows, which may be wider.
struct Rows {
  const uint8_t* data = nullptr;
  size_t count = 0;
  size_t stride = 0;  // Bytes from one row to the next.
  uint64_t first_bit = 0;
  uint64_t bits = 0;

  Rows columns(uint64_t first, uint64_t width) const {
    return {data, count, stride, first_bit + first, width};
  }
  Rows shots(size_t first, size_t shots) const {
    return {data + first * stride, shots, stride, first_bit, bits};
  }
};

inline Rows whole_rows(const uint8_t* data, size_t count, uint64_t bits) {
  return {data, count, row_bytes(bits), 0, bits};
}

// Copies them to rows of their own width. `packed` has room for count * row_bytes(bits) bytes.
void pack(const Rows& rows, std::span<uint8_t> packed);
// The same with a byte, 0 or 1, for each bit. `unpacked` has room for count * bits bytes.
void unpack(const Rows& rows, std::span<uint8_t> unpacked);

}  // namespace ketseal::shots
