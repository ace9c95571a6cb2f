#include "compiler/phase.h"

// A circuit may have millions of distinct angles, and MPFR takes microseconds for each sine. A series in
// 64-bit fixed point is as reproducible and far quicker. Numbers here count units of 2^-64.
namespace ketseal {
namespace {

constexpr uint64_t kQuarterPi = 0xC90FDAA22168C235;
constexpr uint64_t kSnap = uint64_t{1} << 11;
constexpr double kAboveUnitInRadians = 6.3 * 0x1p-64;
// Each part is within 2^-60 before it is rounded to a double, which moves it by at most 2^-54.
constexpr double kSeriesError = 1.5 * 0x1p-54;

uint64_t times(uint64_t a, uint64_t b, int shift = 64) {
  return static_cast<uint64_t>((__uint128_t{a} * b) >> shift);
}

// For an angle of at most an eighth of a turn, where the first term left out is below 2^-77.
Complex small_phase(uint64_t turns) {
  const uint64_t x = times(turns, kQuarterPi, 61), square = times(x, x);
  uint64_t sine_deficit = 0, cosine_deficit = 0;  // 1 - sin(x)/x and 1 - cos(x).
#pragma GCC unroll 10
  for (uint64_t n = 20; n != 0; n -= 2) {
    sine_deficit = (square - times(square, sine_deficit)) / (n * (n + 1));
    cosine_deficit = (square - times(square, cosine_deficit)) / (n * (n - 1));
  }
  return {static_cast<double>(~cosine_deficit) * 0x1p-64,
          static_cast<double>(x - times(x, sine_deficit)) * 0x1p-64};
}

}  // namespace

Approximation phase_of(const Real& angle) {
  const Turns turns = turns_of(angle);
  const uint64_t quarters = (turns.fraction + (uint64_t{1} << 61)) >> 62;
  const uint64_t rest = turns.fraction - (quarters << 62);
  const bool negative = static_cast<int64_t>(rest) < 0;
  const uint64_t size = negative ? -rest : rest;

  Approximation phase = size <= kSnap
                            ? Approximation{1, turns.error + static_cast<double>(size) * kAboveUnitInRadians}
                            : Approximation{small_phase(size), turns.error + kSeriesError};
  if (negative) phase.value = std::conj(phase.value);
  for (uint64_t k = 0; k < quarters; ++k) phase.value = {-phase.value.imag(), phase.value.real()};
  return phase;
}

}  // namespace ketseal
