#include "oplog/observable.h"

#include <fmt/core.h>

#include <cmath>

#include "oplog/bound.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal {
namespace {

// A shot's value has this many bits, so that the sum of its squares over all shots fits 128.
constexpr int kShotValueBits = 48;

struct Size {
  double all = 0;      // The sum of the coefficients' sizes.
  double varying = 0;  // The same without identity terms, which no error can move.
};

Size size_of(const Observable& observable) {
  Size size;
  for (const PauliTerm& term : observable.terms) {
    size.all = round_up(size.all + std::abs(term.coefficient));
    if (!term.factors.empty()) size.varying = round_up(size.varying + std::abs(term.coefficient));
  }
  return size;
}

// A shot's value counts in units of 2 to this power.
int unit_exponent(const Observable& observable) {
  int exponent = 0;
  std::frexp(size_of(observable).all, &exponent);
  return exponent - kShotValueBits;
}

double value_of(const Observable& observable, std::span<const Wide> term_sums, const Wide& weight) {
  double value = 0;
  for (size_t k = 0; k < term_sums.size(); ++k) {
    value += observable.terms[k].coefficient * (to_double(term_sums[k]) / to_double(weight));
  }
  return value;
}

double bound_of(const Observable& observable, double trace_distance) {
  const Size size = size_of(observable);
  const double floating = static_cast<double>(observable.terms.size() + 64) * 0x1p-52;
  return round_up(round_up(2 * std::min(trace_distance, 1.0) * size.varying) + round_up(floating * size.all));
}

}  // namespace

std::optional<PauliString> place(const PauliTerm& term, const Header& header) {
  PauliString string;
  bool flips_idle = false;
  for (const auto& [axis, source_qubit] : term.factors) {
    if (source_qubit >= header.layout.size()) {
      throw Error(ErrorKind::usage,
                  fmt::format("the observable has {}{}, but the circuit's qubits are numbered below {}", axis,
                              source_qubit, header.layout.size()));
    }
    const std::optional<Qubit>& qubit = header.layout[source_qubit];
    if (!qubit) {
      flips_idle = flips_idle || axis != 'Z';
      continue;
    }
    if (axis != 'Z') string.flips |= bit(*qubit);
    if (axis != 'X') string.signs |= bit(*qubit);
  }
  return flips_idle ? std::nullopt : std::optional(string);
}

void add_shots(Expectation& expectation, const Observable& observable, std::span<const Wide> term_sums,
               const Wide& weight, uint64_t shots) {
  const Int128 value =
      std::llround(std::ldexp(value_of(observable, term_sums, weight), -unit_exponent(observable)));
  expectation.sum += value * shots;
  expectation.sum_of_squares += value * value * shots;
}

Estimate static_estimate(const Observable& observable, const Expectation& expectation, const Wide& weight,
                         uint32_t width, double error_bound) {
  const double norm = std::ldexp(std::sqrt(to_double(weight)), 2 - static_cast<int>(width));
  return {value_of(observable, expectation.term_sums, weight),
          bound_of(observable, error_bound / norm * (1 + 0x1p-50))};
}

Estimate dynamic_estimate(const Observable& observable, const Expectation& expectation, uint64_t shots,
                          double error_bound) {
  const int exponent = unit_exponent(observable);
  const auto count = static_cast<double>(shots);
  const Uint128 sum = expectation.sum < 0 ? (-expectation.sum).low : expectation.sum.low;
  const double spread = to_double(multiply(shots, expectation.sum_of_squares.low) - multiply(sum, sum));
  // One shot shows no spread, so its standard error is the most that it could be.
  const double standard_error =
      shots > 1 ? std::ldexp(std::sqrt(spread / (count - 1)) / count, exponent) : size_of(observable).varying;
  return {std::ldexp(to_double(expectation.sum) / count, exponent), bound_of(observable, error_bound),
          standard_error};
}

}  // namespace ketseal
