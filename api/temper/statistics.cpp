#include "api/temper/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

namespace ketseal::temper {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

using Values = std::array<double, kQuantityNames.size()>;

double squared(double value) {
  return value * value;
}

Moments moments_of(const Sums& sums, double rounds) {
  Moments moments{.rounds = rounds};
  std::ranges::transform(sums, moments.sums.begin(), [](Int128 sum) { return static_cast<double>(sum); });
  return moments;
}

void add(Moments& total, const Moments& part) {
  std::ranges::transform(total.sums, part.sums, total.sums.begin(), std::plus());
  total.rounds += part.rounds;
  total.squared_means += part.squared_means;
}

// Of all but one of the groups, or of all.
Moments total_of(std::span<const Moments> groups, const Moments* left_out = nullptr) {
  Moments total;
  for (const Moments& group : groups) {
    if (&group != left_out) add(total, group);
  }
  return total;
}

struct Estimator {
  const Oplog& log;
  double beta;
  bool own_means;  // Each sample's energy varies about a mean of its own, and not about that of all.

  Values operator()(const Moments& moments) const {
    const double sites = log.lattice.sites(), unit = log.field.denominator;
    const auto of_pair = [&](Sum sum) { return moments.sums.at(sum) / moments.rounds; };
    const auto of_replica = [&](Sum sum) { return of_pair(sum) / kReplicas; };
    const double squared_mean =
        own_means ? moments.squared_means / moments.rounds : squared(of_replica(kEnergy));
    const double variance = std::max(of_replica(kEnergy2) - squared_mean, 0.0);
    return {of_replica(kEnergy) / (unit * sites),
            squared(beta / unit) * variance / sites,
            of_replica(kMagnetisation) / sites,
            of_replica(kAbsMagnetisation) / sites,
            of_pair(kOverlap) / sites,
            of_pair(kOverlap2) / squared(sites),
            of_pair(kOverlap4) / squared(squared(sites)),
            (3 - of_pair(kOverlap4) / squared(of_pair(kOverlap2))) / 2};
  }
};

// The jackknife's, which leaves out one group at a time.
Values variances(std::span<const Moments> groups, const Estimator& estimate) {
  std::vector<Values> estimates;
  for (const Moments& group : groups) {
    if (group.rounds > 0) estimates.push_back(estimate(total_of(groups, &group)));
  }
  const auto count = static_cast<double>(estimates.size());
  Values variances{};
  for (size_t k = 0; k < variances.size(); ++k) {
    double sum = 0, squares = 0;
    for (const Values& values : estimates) sum += values[k] - estimates[0][k];
    for (const Values& values : estimates) squares += squared(values[k] - estimates[0][k] - sum / count);
    variances[k] = count < 2 ? kUnknown : squares * (count - 1) / count;
  }
  return variances;
}

// The gap between the halves of a sum's bins, in standard errors. `terms` make up a round's share of the sum,
// and `squares` adds their squares. The noise is judged from steps between the later bins, which cooling
// hardly widens. Those may all be still, so it is at least what independent rounds would have.
double drift_of(const std::array<Moments, kBins>& bins, Sum sum, Sum squares, double terms) {
  const auto mean = [&](const Moments& moments, Sum of) {
    return moments.sums.at(of) / (moments.rounds * terms);
  };
  constexpr size_t kHalf = kBins / 2, kFirstStep = kBins / 4;
  double gap = 0, steps = 0;
  for (size_t bin = 0; bin < kHalf; ++bin)
    gap += (mean(bins.at(bin + kHalf), sum) - mean(bins.at(bin), sum)) / kHalf;
  for (size_t bin = kFirstStep; bin < kBins; ++bin)
    steps += squared(mean(bins.at(bin), sum) - mean(bins.at(bin - 1), sum));
  const Moments total = total_of(bins);
  const double independent =
      (mean(total, squares) - squared(mean(total, sum))) * kBins / (total.rounds * terms);
  const double bin_variance = std::max(steps / (2 * (kBins - kFirstStep)), independent);
  return bin_variance > 0 ? std::abs(gap) / std::sqrt(2 * bin_variance / kHalf) : 0;
}

// The measured rounds in which a temperature meets the next colder.
uint32_t meetings(const Oplog& log, size_t t) {
  const uint32_t parity = t % 2;
  const auto before = [parity](uint32_t round) { return (round + 1 - parity) / 2; };
  return t + 1 == log.temperatures.size()
             ? 0
             : before(log.schedule.rounds()) - before(log.schedule.warmup_rounds());
}

// The share of Q^2 that is the square of each sample's own mean Q. The means of a lane's samples have
// independent signs, so their squares add. Without a field, equilibrium gives 0 and frozen spins give 1.
double frozen_share(const std::array<Moments, kBlockSamples>& lanes, const Schedule& schedule) {
  double squared_sums = 0;
  for (const Moments& lane : lanes) squared_sums += squared(lane.sums[kOverlap]);
  return squared_sums / schedule.measured_rounds() / total_of(lanes).sums[kOverlap2];
}

// Frozen replicas do not drift, and they make round trips as well as any, if no temperature melts them.
std::optional<std::string> doubt_about_melting(const Statistics& statistics, const Oplog& log,
                                               double hottest) {
  constexpr double kMelts = 1, kFrozen = 0.5;
  if (hottest > kMelts) {
    return fmt::format("even the hottest beta, {}, may leave a glass frozen; start the betas below {}",
                       hottest, kMelts);
  }
  if (log.field.numerator == 0 && log.schedule.measured_rounds() >= kBins &&
      frozen_share(statistics.lanes[0], log.schedule) > kFrozen) {
    return fmt::format("even at the hottest beta, {}, the overlap keeps its sign; add hotter ones", hottest);
  }
  return std::nullopt;
}

}  // namespace

void add(Statistics& statistics, const Oplog& log, const Block& block) {
  const Schedule& schedule = log.schedule;
  statistics.bins.resize(log.temperatures.size());
  statistics.lanes.resize(log.temperatures.size());
  for (size_t t = 0; t < log.temperatures.size(); ++t) {
    for (uint32_t bin = 0; bin < kBins; ++bin) {
      const uint64_t rounds = block.samples.size() * (schedule.bin_start(bin + 1) - schedule.bin_start(bin));
      add(statistics.bins[t].at(bin), moments_of(block.bins.at(bin)[t], static_cast<double>(rounds)));
    }
    for (size_t k = 0; k < block.samples.size(); ++k) {
      Moments moments = moments_of(block.samples[k].sums[t], schedule.measured_rounds());
      moments.squared_means = squared(moments.sums[kEnergy] / kReplicas / moments.rounds) * moments.rounds;
      add(statistics.lanes[t].at((block.first + k) % kBlockSamples), moments);
    }
  }
  for (const Sample& sample : block.samples) {
    ++statistics.samples;
    statistics.round_trips += sample.round_trips;
    if (sample.round_trips == 0) ++statistics.samples_without_trips;
  }
}

// The bins see all thermal noise, even what samples share through their random numbers, but no disorder. The
// lanes see the disorder, but miss the shared noise. So the two variances are added, which errs on the safe
// side. Samples with the same couplings differ by thermal noise alone, so there the larger counts: the lanes
// also see noise that outlasts the run.
std::vector<Row> rows_of(const Statistics& statistics, const Oplog& log) {
  const bool disordered = log.couplings.empty() && statistics.samples > 1;
  std::vector<Row> rows(log.temperatures.size());
  for (size_t t = 0; t < rows.size(); ++t) {
    Row& row = rows[t];
    row.beta = beta_value(log.temperatures[t].beta).value_or(kUnknown);
    const Estimator estimate{log, row.beta, disordered};
    const Moments total = total_of(statistics.lanes[t]);
    const Values values = estimate(total), thermal = variances(statistics.bins[t], {log, row.beta, false});
    const Values spread = statistics.samples > 1 ? variances(statistics.lanes[t], estimate) : Values{};
    for (size_t k = 0; k < values.size(); ++k) {
      const double variance = disordered ? thermal[k] + spread[k] : std::max(thermal[k], spread[k]);
      row.averages.at(k) = {values[k], std::sqrt(variance)};
    }
    const double tries = static_cast<double>(statistics.samples) * kReplicas * meetings(log, t);
    row.exchange_rate = tries > 0 ? total.sums[kSwaps] / tries : kUnknown;
    row.drift = log.schedule.measured_rounds() < kBins
                    ? kUnknown
                    : std::max(drift_of(statistics.bins[t], kEnergy, kEnergy2, kReplicas),
                               drift_of(statistics.bins[t], kOverlap2, kOverlap4, 1));
  }
  return rows;
}

std::vector<std::string> doubts_about(const Statistics& statistics, const Oplog& log,
                                      const std::vector<Row>& rows) {
  std::vector<std::string> doubts;
  const Row& worst = *std::ranges::max_element(rows, {}, &Row::drift);
  if (log.schedule.measured_rounds() < kBins) {
    doubts.push_back(fmt::format("fewer than {} rounds were measured", kBins));
  } else if (worst.drift > kDriftLimit) {
    doubts.push_back(
        fmt::format("at beta {} the averages drift by {:.0f} standard errors", worst.beta, worst.drift));
  }
  if (const auto doubt = doubt_about_melting(statistics, log, rows[0].beta)) doubts.push_back(*doubt);
  if (rows.size() == 1) return doubts;
  if (statistics.samples_without_trips > 0) {
    doubts.push_back(fmt::format("{} of {} samples made no round trip", statistics.samples_without_trips,
                                 statistics.samples));
  } else if (statistics.round_trips < statistics.samples * kReplicas * rows.size()) {
    doubts.emplace_back("there was less than one round trip for each replica");
  }
  return doubts;
}

}  // namespace ketseal::temper
