#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// Real numbers that know how far they can be from the ideal value. MPFR rounds correctly, so they have the
// same bits everywhere. An operation with no finite result throws an input error with no position.
namespace ketseal {

// A 128-bit floating-point number and a radius around it. It owns no heap memory.
struct Real {
  std::array<uint64_t, 2> limbs{};
  int32_t exponent = 0;
  int8_t sign = 0;
  bool times_pi = false;  // The number and its radius count units of pi, which keeps pi/2 exact.
  double radius = 0;
};

Real real_of(int64_t integer);
Real real_of(uint64_t integer);
Real real_of(double number);
Real real_pi();
// Digits with an optional point and exponent.
Real parse_real(std::string_view decimal);
// A whole number of any size, 64 bits to a word, lowest first.
std::vector<uint64_t> parse_words(std::string_view digits, int base);

Real operator-(Real x);
Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator/(const Real& a, const Real& b);
Real half(Real x);
Real power(const Real& base, const Real& exponent);

enum class RealFunction { sin, cos, tan, asin, acos, atan, exp, log, sqrt, abs, floor, ceiling };
Real apply(RealFunction function, const Real& x);
// The angle of the point (x, y), in [-pi, pi].
Real argument(double x, double y);

// -1, 0 or 1. Numbers that their radii cannot tell apart are equal, so that 0.1 + 0.2 is 0.3.
int compare(const Real& a, const Real& b);
// Nothing, unless it equals a 64-bit integer.
std::optional<int64_t> as_integer(const Real& x);
double to_double(const Real& x);

// An angle modulo 2 pi.
struct Turns {
  uint64_t fraction = 0;  // In units of 2^-64 turns.
  double error = 0;       // In radians.
};

// Refuses an angle that is too large or too uncertain to mean anything.
Turns turns_of(const Real& radians);

}  // namespace ketseal
