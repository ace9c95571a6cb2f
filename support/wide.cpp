#include "support/wide.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ketseal {

Wide operator<<(const Wide& value, unsigned bits) {
  if (bits == 0) return value;
  return {(value.high << bits) | static_cast<Int128>(value.low >> (128 - bits)), value.low << bits};
}

Wide operator>>(const Wide& value, unsigned bits) {
  if (bits == 0) return value;
  return {value.high >> bits, (value.low >> bits) | (static_cast<Uint128>(value.high) << (128 - bits))};
}

Wide multiply(Uint128 a, Uint128 b) {
  const Uint128 a_low = static_cast<uint64_t>(a), a_high = a >> 64;
  const Uint128 b_low = static_cast<uint64_t>(b), b_high = b >> 64;
  const Wide middle = Wide(0, a_low * b_high) + Wide(0, a_high * b_low);
  const Wide lower = Wide(0, a_low * b_low) + (middle << 64);
  return {static_cast<Int128>(a_high * b_high + static_cast<Uint128>(lower.high)), lower.low};
}

double to_double(const Wide& value) {
  if (value.high < 0) return -to_double(-value);
  if (value.high == 0) return static_cast<double>(value.low);
  // The bits shifted out leave a mark in the lowest bit, so that the value is rounded only once.
  Wide shorter = value >> 64;
  shorter.low |= static_cast<uint64_t>(value.low) != 0 ? 1U : 0U;
  return std::ldexp(to_double(shorter), 64);
}

std::string to_decimal(const Wide& value) {
  if (value.high < 0) return "-" + to_decimal(-value);
  std::array limbs = {static_cast<uint64_t>(value.high >> 64), static_cast<uint64_t>(value.high),
                      static_cast<uint64_t>(value.low >> 64), static_cast<uint64_t>(value.low)};
  std::string digits;
  do {
    Uint128 rest = 0;
    for (uint64_t& limb : limbs) {
      rest = (rest << 64) | limb;
      limb = static_cast<uint64_t>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + static_cast<int>(rest));
  } while (limbs != decltype(limbs){});
  std::reverse(digits.begin(), digits.end());
  return digits;
}

}  // namespace ketseal
