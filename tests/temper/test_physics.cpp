#include <doctest/doctest.h>

#include <cmath>

#include "api/temper/temper.h"

namespace ketseal::temper {
namespace {

constexpr uint32_t kSites = 16, kStates = 1U << kSites;

Run run_on_cpu(const Oplog& log, uint64_t seed, uint64_t samples = 1) {
  return run(log, {.samples = samples, .seed = seed, .device = {.device = "cpu", .threads = 1}});
}

Oplog ferromagnet(const Model& model) {
  Oplog log = compile(model);
  log.couplings.assign(log.lattice.axes(), std::string(log.lattice.sites(), '+'));
  return log;
}

// Of the 4 by 4 lattice. A set bit is a spin that is down.
double energy_of(uint32_t state, const Oplog& log) {
  const auto spin = [state](uint32_t x, uint32_t y) {
    return (state >> (x % 4 + y % 4 * 4) & 1) != 0 ? -1 : 1;
  };
  double energy = 0;
  for (uint32_t site = 0; site < kSites; ++site) {
    const uint32_t x = site % 4, y = site / 4;
    const int right = (log.couplings[0][site] == '+' ? 1 : -1) * spin(x + 1, y);
    const int above = (log.couplings[1][site] == '+' ? 1 : -1) * spin(x, y + 1);
    energy -= spin(x, y) * (right + above + static_cast<double>(log.field.numerator) / log.field.denominator);
  }
  return energy;
}

void walsh_transform(std::vector<double>& values) {
  for (uint32_t bit = 1; bit < kStates; bit *= 2) {
    for (uint32_t k = 0; k < kStates; ++k) {
      if ((k & bit) == 0)
        std::tie(values[k], values[k | bit]) =
            std::pair(values[k] + values[k | bit], values[k] - values[k | bit]);
    }
  }
}

// In the order of Quantity.
std::array<double, kQuantityNames.size()> enumerated(const std::vector<double>& energies, double beta) {
  std::vector<double> chances(kStates);
  double total = 0;
  for (uint32_t state = 0; state < kStates; ++state)
    total += chances[state] = std::exp(-beta * energies[state]);
  for (double& chance : chances) chance /= total;
  // The chance that two replicas differ in just these spins.
  std::vector<double> apart = chances;
  walsh_transform(apart);
  for (double& value : apart) value *= value / kStates;
  walsh_transform(apart);
  double e = 0, e2 = 0, m = 0, abs_m = 0, q = 0, q2 = 0, q4 = 0;
  for (uint32_t state = 0; state < kStates; ++state) {
    const double mean = 1 - 2.0 * std::popcount(state) / kSites;
    e += chances[state] * energies[state];
    e2 += chances[state] * energies[state] * energies[state];
    m += chances[state] * mean;
    abs_m += chances[state] * std::abs(mean);
    q += apart[state] * mean;
    q2 += apart[state] * mean * mean;
    q4 += apart[state] * mean * mean * mean * mean;
  }
  return {e / kSites, beta * beta * (e2 - e * e) / kSites, m, abs_m, q, q2, q4, (3 - q4 / (q2 * q2)) / 2};
}

TEST_CASE("every average of a 4 by 4 glass is that of an enumeration") {
  for (const Field field : {Field{0, 1}, Field{-2, 3}}) {
    Oplog log = compile({.lattice = {{4, 4}},
                         .field = field,
                         .betas = {0, 0.3, 0.7, 1.5},
                         .sweeps = 200'000,
                         .warmup = 1000,
                         .period = 2});
    log.couplings = {"+--+-+++--+-++-+", "-++-+-+--+++-+--"};
    std::vector<double> energies(kStates);
    for (uint32_t state = 0; state < kStates; ++state) energies[state] = energy_of(state, log);
    const Run done = run_on_cpu(log, 1);
    for (const Row& row : done.rows) {
      const auto exact = enumerated(energies, row.beta);
      for (size_t k = 0; k < exact.size(); ++k) {
        INFO(kQuantityNames.at(k), " at beta ", row.beta, " in the field ", field.numerator);
        CHECK(std::abs(row.averages.at(k).value - exact.at(k)) <= 4 * row.averages.at(k).error);
        CHECK(row.averages.at(k).error < (k == kBinderRatio ? 0.02 : 0.008));
      }
    }
    uint32_t lowest = 0;
    for (uint32_t site = 0; site < kSites; ++site)
      lowest |= (done.lowest_spins[site] == '-' ? 1U : 0U) << site;
    CHECK(done.lowest_energy == doctest::Approx(std::ranges::min(energies)));
    CHECK(done.lowest_energy == doctest::Approx(energies[lowest]));
    CHECK(done.doubts.empty());
  }
}

TEST_CASE("the square ferromagnet has Onsager's energy") {
  const Run done =
      run_on_cpu(ferromagnet({.lattice = {{32, 32}}, .betas = {0.2, 0.3, 0.55, 0.7}, .sweeps = 16'000}), 2);
  for (const Row& row : done.rows) {
    const double twice = 2 * row.beta, tangent = std::tanh(twice), modulus = 2 * tangent / std::cosh(twice);
    double arithmetic = 1,
           geometric = std::sqrt(1 - modulus * modulus);  // Their mean gives the elliptic integral.
    for (int step = 0; step < 10; ++step) {
      std::tie(arithmetic, geometric) =
          std::pair((arithmetic + geometric) / 2, std::sqrt(arithmetic * geometric));
    }
    const double exact = -(1 + (2 * tangent * tangent - 1) / arithmetic) / tangent;
    CHECK(std::abs(row.averages[kMeanEnergy].value - exact) < 4 * row.averages[kMeanEnergy].error);
    CHECK(row.averages[kMeanEnergy].error < 0.002);
  }
}

// How far runs with other seeds scatter, over what their error bars say.
double scatter_over_error(const Oplog& log, uint64_t samples, Quantity quantity) {
  constexpr int kRuns = 40;
  double sum = 0, squares = 0, claimed = 0;
  for (uint64_t seed = 0; seed < kRuns; ++seed) {
    const Average average = run_on_cpu(log, seed, samples).rows[0].averages.at(quantity);
    sum += average.value;
    squares += average.value * average.value;
    claimed += average.error * average.error;
  }
  return std::sqrt((squares - sum * sum / kRuns) / (kRuns - 1) / (claimed / kRuns));
}

TEST_CASE("error bars match the scatter of runs") {
  // Near its transition, a ferromagnet's sweeps are far from independent. Its samples fall into step.
  const Oplog slow =
      ferromagnet({.lattice = {{8, 8}}, .betas = {0.42}, .sweeps = 3000, .warmup = 200, .period = 1});
  const Oplog glass = compile({.lattice = {{4, 4}}, .betas = {0.6}, .sweeps = 500, .warmup = 50});
  for (const double ratio :
       {scatter_over_error(slow, 1, kMeanAbsMagnetisation), scatter_over_error(slow, 8, kMeanEnergy),
        scatter_over_error(glass, 20, kMeanEnergy), scatter_over_error(glass, 70, kBinderRatio)}) {
    CHECK(ratio > 0.6);
    CHECK(ratio < 1.35);
  }
}

TEST_CASE("the specific heat of a glass leaves out the spread between samples") {
  const Oplog log = compile({.lattice = {{4, 4}}, .betas = {0.5, 1, 2, 8}, .sweeps = 4000});
  const Row coldest = run_on_cpu(log, 3, 40).rows.back();
  CHECK(coldest.averages[kSpecificHeat].value == doctest::Approx(0));
  CHECK(coldest.averages[kMeanEnergy].error > 0.01);
}

TEST_CASE("a run that is still cooling says so") {
  const Oplog log =
      compile({.lattice = {{16, 16, 16}}, .field = {1, 10}, .betas = {1, 2}, .sweeps = 3200, .warmup = 0});
  const std::vector<std::string> doubts = run_on_cpu(log, 4).doubts;
  REQUIRE(doubts.size() == 2);
  CHECK(doubts[0].find("drift") != std::string::npos);
  CHECK(doubts[1] == "1 of 1 samples made no round trip");
}

TEST_CASE("a ladder that melts nothing is doubted, though it is still and makes round trips") {
  const Oplog quenched =
      compile({.lattice = {{8, 8, 8}}, .field = {1, 2}, .betas = {4, 4.1}, .sweeps = 20'000});
  CHECK(run_on_cpu(quenched, 1).doubts ==
        std::vector<std::string>{
            "even the hottest beta, 4, may leave a glass frozen; start the betas below 1"});
  for (const uint64_t samples : {1U, 200U}) {
    const auto doubts = [&](double beta) {
      return run_on_cpu(ferromagnet({.lattice = {{12, 12}}, .betas = {beta}, .sweeps = 2000}), 1, samples)
          .doubts;
    };
    CHECK(doubts(0.6) == std::vector<std::string>{
                             "even at the hottest beta, 0.6, the overlap keeps its sign; add hotter ones"});
    CHECK(doubts(0.3).empty());
  }
}

TEST_CASE("samples with the same couplings that are stuck apart widen the error bars") {
  Oplog log = compile({.lattice = {{4, 4}}, .field = {1, 2}, .betas = {10}, .sweeps = 2000});
  log.couplings = {"+--+-+++--+-++-+", "-++-+-+--+++-+--"};
  std::vector<double> means;
  for (uint64_t sample = 0; sample < 8; ++sample) {
    const Run one = run(log, {.first_sample = sample, .seed = 1, .device = {.device = "cpu"}});
    means.push_back(one.rows[0].averages[kMeanEnergy].value);
  }
  const Average all = run_on_cpu(log, 1, 8).rows[0].averages[kMeanEnergy];
  double squares = 0;
  for (const double mean : means) squares += (mean - all.value) * (mean - all.value);
  CHECK(all.error > 0.005);
  CHECK(all.error == doctest::Approx(std::sqrt(squares / 7 / 8)));
}

}  // namespace
}  // namespace ketseal::temper
