#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace ketseal {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// A signed 256-bit accumulator: room for any exact sum of products over a state.
struct Wide {
  Int128 high = 0;  // First, so that the default comparison is numeric.
  Uint128 low = 0;

  constexpr Wide() = default;
  constexpr Wide(Int128 value) : high(value < 0 ? -1 : 0), low(static_cast<Uint128>(value)) {}
  constexpr Wide(Int128 high, Uint128 low) : high(high), low(low) {}

  constexpr Wide& operator+=(const Wide& other) {
    const Uint128 sum = low + other.low;
    high += other.high + (sum < low ? 1 : 0);
    low = sum;
    return *this;
  }
  constexpr Wide operator-() const { return {~high + (low == 0 ? 1 : 0), -low}; }
  constexpr Wide& operator-=(const Wide& other) { return *this += -other; }
  friend constexpr Wide operator+(Wide a, const Wide& b) { return a += b; }
  friend constexpr Wide operator-(Wide a, const Wide& b) { return a -= b; }
  friend constexpr auto operator<=>(const Wide&, const Wide&) = default;
};

// value * 2^bits and floor(value / 2^bits), for bits below 128.
Wide operator<<(const Wide& value, unsigned bits);
Wide operator>>(const Wide& value, unsigned bits);
// The exact product. From 2^255 on, `high` is right only when read as unsigned.
Wide multiply(Uint128 a, Uint128 b);
// Rounds to nearest, ties to even.
double to_double(const Wide& value);
std::string to_decimal(const Wide& value);

}  // namespace ketseal
