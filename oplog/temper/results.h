#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "oplog/temper/oplog.h"
#include "support/wide.h"

// The exact results of a temper op-log, alike for the engine and the verifier.
namespace ketseal::temper {

// What a measured round adds up at each temperature. E is a replica's energy, in units of 1 / the field's
// denominator, and M the sum of its spins; both replicas count. Q is the sum of the products of their spins.
// Swaps are the accepted exchanges with the next colder temperature.
enum Sum : uint8_t {
  kEnergy,
  kEnergy2,
  kMagnetisation,
  kAbsMagnetisation,
  kOverlap,
  kOverlap2,
  kOverlap4,
  kSwaps
};
constexpr std::array<std::string_view, 8> kSumNames = {
    "energy", "energy2", "magnetisation", "abs_magnetisation", "overlap", "overlap2", "overlap4", "swaps"};
using Sums = std::array<Int128, kSumNames.size()>;

// Spins, eight to a byte with the lowest site in the lowest bit. A set bit is a spin that is down.
using Spins = std::vector<uint8_t>;

// It depends on the op-log, the seed and the sample's number alone.
struct Sample {
  int64_t lowest_energy = kMaxEnergy;  // At the end of any round's sweeps.
  uint64_t round_trips = 0;
  std::vector<Sums> sums;  // By temperature.
  Spins lowest_spins;
  std::vector<Spins> spins;  // At the end, by temperature and then replica.

  friend bool operator==(const Sample&, const Sample&) = default;
};

// The results of one Batch::block(kBlockSamples, number).
struct Block {
  uint64_t first = 0;  // The number of its first sample.
  std::vector<Sample> samples;
  std::array<std::vector<Sums>, kBins> bins;  // The same sums over all its samples, by bin and temperature.

  friend bool operator==(const Block&, const Block&) = default;
};

// A leaf of the RFC 6962 tree whose root is the run's state digest.
std::string bytes_of(const Block& block);

// What a certificate lists.
struct Totals {
  int64_t lowest_energy = kMaxEnergy;
  uint64_t lowest_sample = 0;  // The first that has it.
  uint64_t round_trips = 0;
  std::vector<std::array<Wide, kSumNames.size()>> sums;  // By temperature, over all samples.

  friend bool operator==(const Totals&, const Totals&) = default;
};

// Totals start as Totals{}, and take their parts in any order.
void add(Totals& totals, const Totals& part);
Totals totals_of(const Block& block);

}  // namespace ketseal::temper
