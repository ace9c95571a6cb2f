#include "verifier/temper/thresholds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ketseal::verifier {
namespace {

constexpr double kCertain = 0x1p32;
constexpr double kProposed = kCertain * 7 / 8;
// Both leave room for the errors of doubles, so every machine accepts the correctly rounded thresholds.
constexpr double kRounding = 0.501;
constexpr double kBetaShare = 1e-15;

// The chance scale * min(1, exp(-beta * cost)), in units of 2^-32.
double chance(double scale, double beta, double cost) {
  return std::min(scale * std::exp(-std::max(beta, 0.0) * std::max(cost, 0.0)), kCertain - 1);
}

// Whether `found` is the rounded chance for some beta within `slack` of this one.
bool is_chance(uint32_t found, double scale, double beta, double slack, double cost) {
  return found >= chance(scale, beta + slack, cost) - kRounding &&
         found <= chance(scale, beta - slack, cost) + kRounding;
}

double beta_of(const temper::Temperature& temperature) {
  return temper::beta_value(temperature.beta).value_or(0);
}

std::optional<std::string> flip_fault(const temper::Oplog& log, const temper::Temperature& temperature) {
  const double beta = beta_of(temperature), p = log.field.numerator, q = log.field.denominator;
  for (const size_t down : {0U, 1U}) {
    for (uint32_t broken = 0; broken <= 2 * log.lattice.axes(); ++broken) {
      const double spin = down == 0 ? 1 : -1, axes = log.lattice.axes();
      const double cost = (4 * q * (axes - broken) + 2 * p * spin) / q;
      const uint32_t found = temperature.flips.at(down).at(broken);
      if (is_chance(found, kProposed, beta, beta * kBetaShare, cost)) continue;
      return fmt::format(
          "the op-log's beta {} has {} as flips/{}/{}, but with its field that beta gives {:.0f}",
          temperature.beta, found, down, broken, chance(kProposed, beta, cost));
    }
  }
  return std::nullopt;
}

std::optional<std::string> exchange_fault(const temper::Oplog& log, const temper::Temperature& hotter,
                                          const temper::Temperature& colder) {
  const double step = beta_of(colder) - beta_of(hotter);
  if (step < 0)
    return fmt::format("the op-log's betas must not fall, but {} follows {}", colder.beta, hotter.beta);
  for (uint32_t k = 0; k < temper::kMaxFactors; ++k) {
    const double cost = std::exp2(k) / log.field.denominator;
    const uint32_t found = k < hotter.exchange.size() ? hotter.exchange[k] : 0;
    if (is_chance(found, kCertain, step, beta_of(colder) * kBetaShare, cost)) continue;
    return fmt::format("the op-log's beta {} has {} as exchange/{}, but the step to beta {} gives {:.0f}",
                       hotter.beta, found, k, colder.beta, chance(kCertain, step, cost));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> threshold_fault(const temper::Oplog& log) {
  const std::vector<temper::Temperature>& ladder = log.temperatures;
  for (size_t t = 0; t < ladder.size(); ++t) {
    if (auto fault = flip_fault(log, ladder[t])) return fault;
    if (t == 0) continue;
    if (auto fault = exchange_fault(log, ladder[t - 1], ladder[t])) return fault;
  }
  return std::nullopt;
}

}  // namespace ketseal::verifier
