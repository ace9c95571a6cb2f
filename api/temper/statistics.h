#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "oplog/temper/results.h"

// From exact sums to averages with error bars. No certificate covers these floats.
namespace ketseal::temper {

// The error is one standard error, or NaN if the run is too short to have one.
struct Average {
  double value = 0;
  double error = 0;
};

// Averages over the measured rounds, and then over the samples. Each is per spin.
enum Quantity : uint8_t {
  kMeanEnergy,
  kSpecificHeat,
  kMeanMagnetisation,
  kMeanAbsMagnetisation,
  kMeanOverlap,
  kMeanOverlap2,
  kMeanOverlap4,
  kBinderRatio,  // (3 - q^4 / (q^2)^2) / 2
};
constexpr std::array<std::string_view, 8> kQuantityNames = {
    "mean_energy", "specific_heat", "magnetisation", "abs_magnetisation",
    "overlap",     "overlap2",      "overlap4",      "binder"};

// Past this many standard errors, the two halves of the measured rounds disagree.
constexpr double kDriftLimit = 6;

struct Row {
  double beta = 0;
  std::array<Average, kQuantityNames.size()> averages;
  double exchange_rate = 0;  // With the next colder temperature; NaN if none was tried.
  double drift = 0;          // The larger of the energy's and q^2's, in standard errors.
};

// Sums in floating point, over some rounds of some samples.
struct Moments {
  std::array<double, kSumNames.size()> sums{};
  double rounds = 0;
  double squared_means = 0;  // Of each sample's energy, times its rounds.
};

// What is kept of the blocks, which come in order. It does not grow with them.
struct Statistics {
  std::vector<std::array<Moments, kBins>> bins;           // By temperature.
  std::vector<std::array<Moments, kBlockSamples>> lanes;  // By temperature, and sample number modulo 32.
  uint64_t samples = 0;
  uint64_t round_trips = 0;
  uint64_t samples_without_trips = 0;
};

void add(Statistics& statistics, const Oplog& log, const Block& block);
std::vector<Row> rows_of(const Statistics& statistics, const Oplog& log);
// Why the run may not be in equilibrium. Having no reasons is a good sign, and no proof.
std::vector<std::string> doubts_about(const Statistics& statistics, const Oplog& log,
                                      const std::vector<Row>& rows);

}  // namespace ketseal::temper
