#include "compiler/real.h"

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "support/error.h"

namespace ketseal {
namespace {

constexpr int kPrecision = 128;
constexpr int kLargestExponent = 1000;
constexpr int kSmallestExponent = -900;  // Radii of larger numbers are still normal doubles.
constexpr int kLargestAngleExponent = 60;
constexpr double kLargestDoubt = 1e-12;

static_assert(sizeof(mp_limb_t) == sizeof(uint64_t));

[[noreturn]] void refuse(const char* message) {
  throw Error(ErrorKind::input, message);
}

// Covers the rounding and underflow of the few double operations that gave a radius.
double inflated(double radius) {
  return radius * (1 + 0x1p-48) + 0x1p-1000;
}

// The middle of a Real as MPFR sees it.
class Number {
 public:
  explicit Number(const Real& x = {}) : limbs_{x.limbs[0], x.limbs[1]} {
    const int kind = x.sign == 0 ? MPFR_ZERO_KIND : x.sign * MPFR_REGULAR_KIND;
    (mpfr_custom_init_set)(&number_, kind, x.exponent, kPrecision, limbs_.data());
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  mpfr_ptr get() { return &number_; }

  // `rounded` is what the MPFR call that set this number returned.
  Real finish(int rounded, double radius = 0) {
    const int kind = (mpfr_custom_get_kind)(&number_);
    const bool regular = std::abs(kind) == MPFR_REGULAR_KIND;
    const mpfr_exp_t exponent = regular ? (mpfr_custom_get_exp)(&number_) : 0;
    if (kind == MPFR_NAN_KIND) refuse("the result is not a real number");
    if (std::abs(kind) == MPFR_INF_KIND || exponent > kLargestExponent || !(radius < 0x1p1000)) {
      refuse("the result is infinite or larger than the limit of 2^1000");
    }
    if (!regular && rounded == 0) return {.radius = radius};
    if (!regular || exponent < kSmallestExponent) return {.radius = inflated(radius + 0x1p-900)};
    if (rounded != 0) radius = inflated(radius + std::ldexp(1.0, static_cast<int>(exponent) - kPrecision));
    return {.limbs = {limbs_[0], limbs_[1]},
            .exponent = static_cast<int32_t>(exponent),
            .sign = static_cast<int8_t>(kind < 0 ? -1 : 1),
            .radius = radius};
  }

 private:
  std::array<mp_limb_t, 2> limbs_;
  __mpfr_struct number_{};
};

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

Real of_middle(Unary function, const Real& x, double radius = 0) {
  Number result;
  return result.finish(function(result.get(), Number(x).get(), MPFR_RNDN), radius);
}

Real of_middles(Binary function, const Real& a, const Real& b, double radius = 0, bool times_pi = false) {
  Number number;
  Real result = number.finish(function(number.get(), Number(a).get(), Number(b).get(), MPFR_RNDN), radius);
  result.times_pi = times_pi;
  return result;
}

// Of the middle, to within one part in 2^52.
double magnitude(const Real& x) {
  return std::ldexp(static_cast<double>(x.limbs[1]), x.exponent - 64);
}

bool is_exact(const Real& a, const Real& b) {
  return a.radius == 0 && b.radius == 0;
}

bool is_zero(const Real& x) {
  return x.sign == 0 && x.radius == 0;
}

const Real& pi_in_digits() {
  static const Real pi = [] {
    Number number;
    const int rounded = mpfr_const_pi(number.get(), MPFR_RNDN);
    return number.finish(rounded);
  }();
  return pi;
}

Real without_pi(Real x) {
  if (!x.times_pi) return x;
  x.times_pi = false;
  return x * pi_in_digits();
}

// A monotonic function strays furthest at the ends of its argument's interval.
Real monotonic(Unary function, const Real& x, double lowest = -HUGE_VAL, double highest = HUGE_VAL) {
  if (x.radius == 0) return of_middle(function, x);
  const bool near_lowest = lowest != -HUGE_VAL && compare(x, real_of(lowest)) == 0;
  const bool near_highest = highest != HUGE_VAL && compare(x, real_of(highest)) == 0;
  const auto at = [&](double offset, mpfr_rnd_t rounding) {
    Number point(x);
    mpfr_add_d(point.get(), point.get(), offset, rounding);
    if (near_lowest && mpfr_cmp_d(point.get(), lowest) < 0) mpfr_set_d(point.get(), lowest, MPFR_RNDN);
    if (near_highest && mpfr_cmp_d(point.get(), highest) > 0) mpfr_set_d(point.get(), highest, MPFR_RNDN);
    return of_middle(function, point.finish(0));
  };
  Real result = at(0, MPFR_RNDN);
  const Real below = at(-x.radius, MPFR_RNDD) - result, above = at(x.radius, MPFR_RNDU) - result;
  result.radius = inflated(std::max(magnitude(below) + below.radius, magnitude(above) + above.radius));
  return result;
}

Real floor_of(const Real& x) {
  const Real nearest = of_middle(mpfr_rint_round, x);
  return compare(x, nearest) == 0 ? nearest : of_middle(mpfr_rint_floor, x);
}

Real whole_power(Real base, uint64_t exponent) {
  Real result = real_of(int64_t{1});
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = result * base;
    if (exponent > 1) base = base * base;
  }
  return result;
}

}  // namespace

Real real_of(uint64_t integer) {
  Number number;
  return number.finish(mpfr_set_ui(number.get(), integer, MPFR_RNDN));
}

Real real_of(int64_t integer) {
  Number number;
  return number.finish(mpfr_set_si(number.get(), integer, MPFR_RNDN));
}

Real real_of(double number) {
  Number result;
  return result.finish(mpfr_set_d(result.get(), number, MPFR_RNDN));
}

Real real_pi() {
  Real one = real_of(int64_t{1});
  one.times_pi = true;
  return one;
}

Real parse_real(std::string_view decimal) {
  // Nearly every literal is a quotient of two 64-bit integers, which is much quicker than MPFR's parser.
  constexpr uint64_t kRoom = UINT64_MAX / 10 - 1;
  uint64_t digits = 0, scale = 1;
  bool after_point = false;
  for (const char character : decimal) {
    if (character == '.') {
      after_point = true;
    } else if (character <= '9' && digits <= kRoom && scale <= kRoom) {
      digits = digits * 10 + static_cast<uint64_t>(character - '0');
      if (after_point) scale *= 10;
    } else {
      Number number;
      return number.finish(mpfr_strtofr(number.get(), std::string(decimal).c_str(), nullptr, 10, MPFR_RNDN));
    }
  }
  return real_of(digits) / real_of(scale);
}

std::vector<uint64_t> parse_words(std::string_view digits, int base) {
  std::vector<uint64_t> words(digits.size() / 16 + 1);
  size_t count = 0;
  __mpz_struct integer{};
  mpz_init_set_str(&integer, std::string(digits).c_str(), base);
  mpz_export(words.data(), &count, -1, sizeof(uint64_t), 0, 0, &integer);
  mpz_clear(&integer);
  words.resize(std::max<size_t>(count, 1));
  return words;
}

Real operator-(Real x) {
  x.sign = static_cast<int8_t>(-x.sign);
  return x;
}

Real operator+(const Real& a, const Real& b) {
  if (is_zero(a)) return b;
  if (is_zero(b)) return a;
  if (a.times_pi != b.times_pi) return without_pi(a) + without_pi(b);
  return of_middles(mpfr_add, a, b, is_exact(a, b) ? 0 : inflated(a.radius + b.radius), a.times_pi);
}

Real operator-(const Real& a, const Real& b) {
  return a + -b;
}

Real operator*(const Real& a, const Real& b) {
  if (is_zero(a) || is_zero(b)) return {};
  if (a.times_pi && b.times_pi) return without_pi(a) * b;
  const double radius =
      is_exact(a, b) ? 0 : inflated(magnitude(a) * b.radius + magnitude(b) * a.radius + a.radius * b.radius);
  return of_middles(mpfr_mul, a, b, radius, a.times_pi || b.times_pi);
}

Real operator/(const Real& a, const Real& b) {
  if (b.times_pi && !a.times_pi) return a / without_pi(b);
  const double divisor = magnitude(b);
  if (divisor <= 2 * b.radius) refuse("division by zero");
  const double radius =
      is_exact(a, b) ? 0 : inflated((a.radius + magnitude(a) * (b.radius / divisor)) / (divisor - b.radius));
  return of_middles(mpfr_div, a, b, radius, a.times_pi != b.times_pi);
}

Real half(Real x) {
  if (x.sign != 0) --x.exponent;
  x.radius /= 2;
  return x;
}

Real power(const Real& base, const Real& exponent) {
  if (const std::optional<int64_t> whole = as_integer(exponent)) {
    const auto count = static_cast<uint64_t>(*whole);
    return *whole < 0 ? whole_power(real_of(int64_t{1}) / base, -count) : whole_power(base, count);
  }
  if (is_zero(base) && exponent.sign > 0) return base;
  return apply(RealFunction::exp, exponent * apply(RealFunction::log, base));
}

Real apply(RealFunction function, const Real& x) {
  const Real plain = without_pi(x);
  switch (function) {
    case RealFunction::sin: return of_middle(mpfr_sin, plain, plain.radius);
    case RealFunction::cos: return of_middle(mpfr_cos, plain, plain.radius);
    case RealFunction::tan: return apply(RealFunction::sin, plain) / apply(RealFunction::cos, plain);
    case RealFunction::asin: return monotonic(mpfr_asin, plain, -1, 1);
    case RealFunction::acos: return monotonic(mpfr_acos, plain, -1, 1);
    case RealFunction::atan: return of_middle(mpfr_atan, plain, plain.radius);
    case RealFunction::exp: return monotonic(mpfr_exp, plain);
    case RealFunction::log: return monotonic(mpfr_log, plain);
    case RealFunction::sqrt: return monotonic(mpfr_sqrt, plain, 0);
    case RealFunction::abs: return x.sign < 0 ? -x : x;
    case RealFunction::floor: return floor_of(plain);
    case RealFunction::ceiling: return -floor_of(-plain);
  }
  return x;
}

Real argument(double x, double y) {
  return of_middles(mpfr_atan2, real_of(y), real_of(x));
}

int compare(const Real& a, const Real& b) {
  const Real difference = a - b;
  if (magnitude(difference) > difference.radius) return difference.sign;
  if (difference.radius > kLargestDoubt * (1 + magnitude(a))) {
    refuse("the calculation has lost too much precision to compare or round this number");
  }
  return 0;
}

std::optional<int64_t> as_integer(const Real& x) {
  const Real nearest = of_middle(mpfr_rint_round, without_pi(x));
  Number number(nearest);
  if (mpfr_fits_slong_p(number.get(), MPFR_RNDN) == 0 || compare(x, nearest) != 0) return std::nullopt;
  return mpfr_get_si(number.get(), MPFR_RNDN);
}

double to_double(const Real& x) {
  return mpfr_get_d(Number(without_pi(x)).get(), MPFR_RNDN);
}

Turns turns_of(const Real& radians) {
  static const Real one_over_pi = real_of(int64_t{1}) / pi_in_digits();
  const Real turns = half(radians.times_pi ? radians : radians * one_over_pi);
  if (turns.exponent > kLargestAngleExponent) refuse("the angle is larger than the limit of 2^60 turns");
  if (turns.radius > kLargestDoubt) refuse("the calculation of this angle has lost too much precision");

  const __uint128_t digits = (__uint128_t{turns.limbs[1]} << 64) | turns.limbs[0];
  const int shift = 64 - turns.exponent;
  const __uint128_t units = shift < kPrecision ? digits >> shift : 0;
  const bool exact = digits == (shift < kPrecision ? units << shift : 0);
  const auto fraction = static_cast<uint64_t>(units);
  constexpr double kAboveTwoPi = 6.3;
  return {turns.sign < 0 ? -fraction : fraction, (turns.radius + (exact ? 0 : 0x1p-64)) * kAboveTwoPi};
}

}  // namespace ketseal
