#include "compiler/temper/compiler.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "compiler/real.h"
#include "compiler/temper/couplings.h"
#include "compiler/temper/numbers.h"
#include "support/error.h"
#include "support/json.h"
#include "support/rounding_mode.h"
#include "support/split.h"

namespace ketseal::temper {
namespace {

constexpr uint64_t kCertain = uint64_t{1} << 32;
// If some flips were certain, sweeps in a fixed order could cycle for ever among a few states. Leaving out an
// eighth of all proposals lets one sweep reach any state, and keeps detailed balance.
constexpr uint64_t kProposed = kCertain / 8 * 7;

void refuse(const std::optional<std::string>& fault) {
  if (fault) throw Error(ErrorKind::usage, *fault);
}

[[noreturn]] void expected(std::string_view what, std::string_view found) {
  throw Error(ErrorKind::usage, fmt::format("expected {}, found {}", what, quote_briefly(found)));
}

// scale * exp(-beta * cost / denominator), to the nearest integer.
uint64_t boltzmann(uint64_t scale, const Real& beta, int64_t cost, const Field& field) {
  constexpr double kVanishes = 32;
  const Real exponent = beta * real_of(cost) / real_of(int64_t{field.denominator});
  if (to_double(exponent) > kVanishes) return 0;
  const Real exact = real_of(scale) * apply(RealFunction::exp, -exponent);
  return static_cast<uint64_t>(to_double(apply(RealFunction::floor, exact + real_of(0.5))));
}

std::vector<uint32_t> flip_thresholds(const Model& model, const Real& beta, int64_t spin) {
  const int64_t degree = 2 * int64_t{model.lattice.axes()};
  std::vector<uint32_t> thresholds;
  for (int64_t broken = 0; broken <= degree; ++broken) {
    const int64_t cost =
        2 * (degree - 2 * broken) * model.field.denominator + 2 * spin * model.field.numerator;
    thresholds.push_back(cost <= 0 ? kProposed : boltzmann(kProposed, beta, cost, model.field));
  }
  return thresholds;
}

std::vector<uint32_t> exchange_factors(const Real& step, const Field& field) {
  std::vector<uint32_t> factors;
  while (factors.size() < kMaxFactors) {
    const uint64_t factor = boltzmann(kCertain, step, int64_t{1} << factors.size(), field);
    if (factor == 0) break;
    factors.push_back(std::min(factor, kCertain - 1));
  }
  return factors;
}

void check_betas(const std::vector<double>& betas) {
  if (betas.empty() || betas.size() > kMaxTemperatures) {
    refuse(fmt::format("the betas must number from 1 to the limit of {}, not {}", kMaxTemperatures,
                       betas.size()));
  }
  for (size_t t = 0; t < betas.size(); ++t) {
    if (!(betas[t] >= 0 && betas[t] <= kMaxBeta)) {
      refuse(fmt::format("a beta must be from 0 to the limit of {}, not {}", kMaxBeta, betas[t]));
    }
    if (t > 0 && betas[t] <= betas[t - 1]) {
      refuse(fmt::format("the betas must rise, from hot to cold, but {} follows {}", betas[t], betas[t - 1]));
    }
  }
}

Field in_lowest_terms(int64_t numerator, int64_t denominator) {
  const int64_t common = std::gcd(numerator, denominator);
  return {static_cast<int32_t>(numerator / common), static_cast<int32_t>(denominator / common)};
}

}  // namespace

Oplog compile(const Model& model) {
  const RoundToNearest nearest;
  Oplog log{.lattice = model.lattice,
            .field = model.field,
            .schedule = {model.sweeps, model.warmup.value_or(model.sweeps / 2), model.period},
            .disorder_seed = model.disorder_seed};
  refuse(fault_of(log.lattice));
  refuse(fault_of(log.field, log.lattice));
  refuse(fault_of(log.schedule));
  check_betas(model.betas);
  if (model.couplings && model.disorder_seed) refuse("couplings come from a file or from a seed, not both");
  if (model.couplings) log.couplings = read_couplings(*model.couplings, log.lattice);
  Real hotter;
  for (const double value : model.betas) {
    const std::string name = fmt::format("{}", std::abs(value));  // Not "-0".
    const Real beta = parse_real(name);
    if (!log.temperatures.empty())
      log.temperatures.back().exchange = exchange_factors(beta - hotter, log.field);
    log.temperatures.push_back({name, {flip_thresholds(model, beta, 1), flip_thresholds(model, beta, -1)}});
    hotter = beta;
  }
  return log;
}

Lattice parse_lattice(std::string_view text) {
  Lattice lattice;
  for (const std::string_view part : split(text, 'x')) {
    const std::optional<uint32_t> side = number_in<uint32_t>(part);
    if (!side) expected("sides such as 16x16 or 8x8x8", text);
    lattice.sides.push_back(*side);
  }
  refuse(fault_of(lattice));
  return lattice;
}

Field parse_field(std::string_view text) {
  if (const std::vector<std::string_view> parts = split(text, '/'); parts.size() == 2) {
    const std::optional<int32_t> numerator = number_in<int32_t>(parts[0]),
                                 denominator = number_in<int32_t>(parts[1]);
    if (numerator && denominator && *denominator > 0) return in_lowest_terms(*numerator, *denominator);
  } else if (const std::optional<double> value = number_in<double>(text)) {
    for (int64_t denominator = 1; denominator <= kMaxEnergy; denominator *= 10) {
      const double numerator = std::round(*value * static_cast<double>(denominator));
      if (std::abs(numerator) <= kMaxEnergy && numerator / static_cast<double>(denominator) == *value) {
        return in_lowest_terms(static_cast<int64_t>(numerator), denominator);
      }
    }
  }
  expected("a decimal of at most 9 digits, or a fraction such as -1/3", text);
}

std::vector<double> parse_betas(std::string_view text) {
  const auto beta_in = [](std::string_view part) {
    const std::optional<double> beta = number_in<double>(part);
    if (!beta || !std::isfinite(*beta)) expected("a list such as 0.1,0.5 or a range FIRST:LAST:COUNT", part);
    return *beta;
  };
  std::vector<double> betas;
  if (const std::vector<std::string_view> range = split(text, ':'); range.size() == 3) {
    const double first = beta_in(range[0]), last = beta_in(range[1]);
    const uint32_t count = number_in<uint32_t>(range[2]).value_or(0);
    if (count < 2 || count > kMaxTemperatures)
      expected(fmt::format("a count from 2 to {}", kMaxTemperatures), range[2]);
    for (uint32_t k = 0; k < count; ++k) {
      betas.push_back(beta_in(fmt::format("{:.6g}", (first * (count - 1 - k) + last * k) / (count - 1))));
    }
  } else {
    for (const std::string_view part : split(text, ',')) betas.push_back(beta_in(part));
  }
  check_betas(betas);
  return betas;
}

}  // namespace ketseal::temper
