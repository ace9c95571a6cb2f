#include "oplog/temper/oplog.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "support/error.h"

namespace ketseal::temper {
namespace {

constexpr size_t kMaxBetaCharacters = 40;

uint32_t stride_of(const Lattice& lattice, uint32_t axis) {
  uint32_t stride = 1;
  for (uint32_t lower = 0; lower < axis; ++lower) stride *= lattice.sides[lower];
  return stride;
}

}  // namespace

uint32_t Lattice::sites() const {
  return stride_of(*this, axes());
}

uint32_t Lattice::next(uint32_t site, uint32_t axis) const {
  const uint32_t stride = stride_of(*this, axis), last = sides[axis] - 1;
  return site / stride % sides[axis] == last ? site - last * stride : site + stride;
}

uint32_t Lattice::previous(uint32_t site, uint32_t axis) const {
  const uint32_t stride = stride_of(*this, axis), last = sides[axis] - 1;
  return site / stride % sides[axis] == 0 ? site + last * stride : site - stride;
}

uint32_t Lattice::colour(uint32_t site) const {
  // The sides are even, so a coordinate has the parity of the quotient that it is taken from.
  return (site + site / sides[0] + site / (sides[0] * sides[1])) % 2;
}

std::string Lattice::name() const {
  std::string text;
  for (const uint32_t side : sides) text += fmt::format("{}{}", text.empty() ? "" : "x", side);
  return text;
}

std::optional<std::string> fault_of(const Lattice& lattice) {
  if (lattice.axes() != 2 && lattice.axes() != 3) {
    return fmt::format("a lattice has 2 or 3 sides, not {}", lattice.axes());
  }
  uint64_t sites = 1;
  for (const uint32_t side : lattice.sides) {
    if (side % 2 != 0)
      return fmt::format("the side {} is odd, and a periodic checkerboard needs even sides", side);
    if (side < 4)
      return fmt::format("the side {} is below 4, the least at which a site's neighbours differ", side);
    sites *= side;
    if (sites > kMaxSites) return fmt::format("the lattice has more than the limit of {} sites", kMaxSites);
  }
  return std::nullopt;
}

std::optional<std::string> fault_of(const Field& field, const Lattice& lattice) {
  if (field.denominator <= 0) return "the field's denominator must be positive";
  const int64_t per_site = int64_t{field.denominator} * lattice.axes() + std::abs(int64_t{field.numerator});
  if (per_site * lattice.sites() < kMaxEnergy) return std::nullopt;
  return fmt::format(
      "with the field {}/{}, an energy of this lattice can pass the limit of {} units of 1/{}; give a weaker "
      "field, "
      "or one with fewer digits",
      field.numerator, field.denominator, kMaxEnergy, field.denominator);
}

std::optional<std::string> fault_of(const Schedule& schedule) {
  if (schedule.sweeps < 1 || schedule.sweeps > kMaxSweeps) {
    return fmt::format("the sweeps must number from 1 to the limit of {}, not {}", kMaxSweeps,
                       schedule.sweeps);
  }
  if (schedule.period < 1 || schedule.period > kMaxPeriod) {
    return fmt::format("the period must be from 1 to the limit of {} sweeps, not {}", kMaxPeriod,
                       schedule.period);
  }
  if (schedule.warmup >= schedule.sweeps) {
    return fmt::format("a warm-up of {} leaves none of the {} sweeps to measure", schedule.warmup,
                       schedule.sweeps);
  }
  return std::nullopt;
}

std::optional<double> beta_value(std::string_view beta) {
  if (beta.empty() || beta.size() > kMaxBetaCharacters || beta[0] < '0' || beta[0] > '9') return std::nullopt;
  double value = 0;
  const auto [end, fault] = std::from_chars(beta.data(), beta.data() + beta.size(), value);
  if (fault != std::errc() || end != beta.data() + beta.size() || value > kMaxBeta) return std::nullopt;
  return value;
}

void validate(const Batch& samples) {
  if (samples.count == 0) throw Error(ErrorKind::usage, "tempering needs at least one sample");
  if (samples.count > kMaxSamples) {
    throw Error(ErrorKind::limit, fmt::format("{} samples are more than the limit of {} for one run",
                                              samples.count, kMaxSamples));
  }
  if (samples.first > kSampleNumbers - samples.count) {
    throw Error(ErrorKind::limit,
                fmt::format("sample numbers must stay below the limit of {}", kSampleNumbers));
  }
}

std::array<uint32_t, 4> shared_draw(uint64_t seed, uint64_t block, uint32_t place, uint32_t time,
                                    Purpose purpose, uint32_t temperature) {
  const auto counted = static_cast<Purpose>(static_cast<uint32_t>(purpose) | temperature << 8);
  const Uint128 bits = draw(seed, block | uint64_t{place} << 32, time, counted);
  const auto word = [&](unsigned k) { return static_cast<uint32_t>(bits >> (32 * k)); };
  return {word(0), word(1), word(2), word(3)};
}

}  // namespace ketseal::temper
