#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "oplog/shots/format.h"
#include "support/bits.h"

// Rows, 64 bits at a time.
namespace ketseal::shots {

static_assert(std::endian::native == std::endian::little);

// Bits `bit` to `bit` + 63 of one shot. Those past its end are 0.
inline uint64_t word_at(const Rows& rows, size_t shot, uint64_t bit) {
  const size_t start = shot * rows.stride + (rows.first_bit + bit) / 8;
  const size_t left = rows.count * rows.stride - start;
  const unsigned shift = (rows.first_bit + bit) % 8;
  uint64_t word = 0;
  if (left > sizeof word) {
    std::memcpy(&word, rows.data + start, sizeof word);
    word = word >> shift | uint64_t{rows.data[start + sizeof word]} << 1 << (63 - shift);
  } else {
    std::memcpy(&word, rows.data + start, left);
    word >>= shift;
  }
  return word & low_bits(static_cast<unsigned>(std::min<uint64_t>(rows.bits - bit, 64)));
}

// Calls visit(k) for each bit k of one shot that is 1, in rising order.
template <class Visit>
void for_each_one(const Rows& rows, size_t shot, const Visit& visit) {
  for (uint64_t bit = 0; bit < rows.bits; bit += 64) {
    for (uint64_t word = word_at(rows, shot, bit); word != 0; word &= word - 1) visit(bit + lowest_bit(word));
  }
}

// 64 bytes: for each bit, `zero` plus the bit.
inline std::array<uint64_t, 8> spread(uint64_t word, uint8_t zero) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  static constexpr std::array<uint64_t, 256> kSpread = [] {
    std::array<uint64_t, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) table[byte] = deposit(byte, kOnes);
    return table;
  }();
  std::array<uint64_t, 8> bytes;
  for (size_t k = 0; k < bytes.size(); ++k) bytes[k] = kSpread[word >> 8 * k & 0xFF] + zero * kOnes;
  return bytes;
}

using Square = std::array<uint64_t, 64>;

// Swaps bit i of word j with bit j of word i, by swapping the corners of ever smaller squares.
template <unsigned Side = 32, uint64_t LowHalves = low_bits(32)>
void transpose(Square& square) {
  for (unsigned first = 0; first < 64; first += 2 * Side) {
    for (unsigned k = first; k < first + Side; ++k) {
      const uint64_t differing = (square[k] >> Side ^ square[k + Side]) & LowHalves;
      square[k] ^= differing << Side;
      square[k + Side] ^= differing;
    }
  }
  if constexpr (Side > 1) transpose<Side / 2, LowHalves ^ LowHalves << Side / 2>(square);
}

}  // namespace ketseal::shots
