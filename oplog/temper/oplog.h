#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oplog/batch.h"
#include "oplog/draws.h"

// A temper op-log: parallel tempering of an Ising spin glass, in integers. specs/temper.md in C++. The
// request is a Batch of disorder samples.
namespace ketseal::temper {

constexpr std::string_view kKind = "temper";
constexpr uint32_t kBlockSamples = 32;  // They share their random numbers.
constexpr uint32_t kReplicas = 2;       // Of each sample at each temperature, for the overlap.
constexpr uint32_t kBins = 16;          // Equal stretches of the measured rounds.

// With these no sum can overflow: the largest is a block's Q^4, below 2^(84 + 31 + 5).
constexpr uint32_t kMaxSites = 1U << 21;
constexpr uint32_t kMaxTemperatures = 256;
constexpr uint32_t kMaxSweeps = 1U << 31;
constexpr uint32_t kMaxPeriod = 1000;
constexpr uint32_t kMaxBeta = 1000;
constexpr int64_t kMaxEnergy = INT32_MAX;  // In units of 1 / Field::denominator.
constexpr uint32_t kMaxFactors = 32;
constexpr uint64_t kMaxSamples = uint64_t{1} << 24;  // Of one run.
constexpr uint64_t kSampleNumbers = uint64_t{1} << 37;

// Periodic, with two or three even sides. The site at (x, y, z) is x + Lx * (y + Ly * z).
struct Lattice {
  std::vector<uint32_t> sides;

  uint32_t axes() const { return static_cast<uint32_t>(sides.size()); }
  uint32_t sites() const;
  uint32_t next(uint32_t site, uint32_t axis) const;
  uint32_t previous(uint32_t site, uint32_t axis) const;
  uint32_t colour(uint32_t site) const;  // On the checkerboard: x + y + z modulo 2.
  std::string name() const;              // Such as "4x4x6".
};

// Energies are whole numbers of 1 / denominator.
struct Field {
  int32_t numerator = 0;
  int32_t denominator = 1;
};

struct Temperature {
  std::string beta;  // A decimal. It names the thresholds, and no rule reads it.
  // A spin flips if a 32-bit draw is below flips[it is down][its bonds that are broken].
  std::array<std::vector<uint32_t>, 2> flips;
  // Entry k is the chance, in units of 2^-32, that the next colder replica takes on 2^k more energy.
  std::vector<uint32_t> exchange;
};

// A round is `period` sweeps (the last may have fewer), a measurement, and exchanges.
struct Schedule {
  uint32_t sweeps = 1;
  uint32_t warmup = 0;  // Rounds that end within these sweeps add nothing to the sums.
  uint32_t period = 1;

  uint32_t rounds() const { return (sweeps - 1) / period + 1; }
  uint32_t first_sweep(uint32_t round) const { return std::min(round * period, sweeps); }
  uint32_t warmup_rounds() const { return warmup / period; }
  uint32_t measured_rounds() const { return rounds() - warmup_rounds(); }
  // The first round of a bin. For kBins it is the end of the last.
  uint32_t bin_start(uint32_t bin) const {
    return warmup_rounds() + static_cast<uint32_t>(uint64_t{measured_rounds()} * bin / kBins);
  }
};

struct Oplog {
  Lattice lattice;
  Field field;
  Schedule schedule;
  // By axis and site, '+' or '-' for the bond to the next site. With none, each sample draws its own.
  std::vector<std::string> couplings;
  std::optional<uint64_t> disorder_seed;  // For those draws, in place of the run's seed.
  std::vector<Temperature> temperatures;  // Hottest first.
};

// Each gives what is wrong, in words, or nothing.
std::optional<std::string> fault_of(const Lattice& lattice);
std::optional<std::string> fault_of(const Field& field, const Lattice& lattice);
std::optional<std::string> fault_of(const Schedule& schedule);
// The value of a beta: digits with an optional fraction and exponent, at most kMaxBeta.
std::optional<double> beta_value(std::string_view beta);

// Throws a usage or limit error unless a run can make these samples.
void validate(const Batch& samples);

// The 128 bits that the samples of a block share for one purpose, as four words.
std::array<uint32_t, 4> shared_draw(uint64_t seed, uint64_t block, uint32_t place, uint32_t time,
                                    Purpose purpose, uint32_t temperature);

}  // namespace ketseal::temper
