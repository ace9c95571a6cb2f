#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "oplog/temper/ladder.h"

// A 64-bit lane holds one site at one temperature: two replicas of 32 samples. The lanes of a vector are a
// group of consecutive temperatures, so one sample fills the vectors as well as many do.
namespace ketseal::cpu {

// What is counted of each sample at each temperature. Replica 1 has the upper half of a count.
enum TemperCount : uint8_t { kBrokenBonds, kDownSpins, kUnlikeSpins, kTemperCounts };

// Some bits of the words at one temperature.
struct Chosen {
  uint32_t temperature = 0;
  uint64_t bits = 0;
};

struct TemperBlock {
  const temper::Oplog* log = nullptr;
  Batch samples;
  bool alike = false;  // As thresholds_alike() says.
  uint32_t sites = 0;
  uint32_t lanes = 0;
  std::vector<temper::Link> links;
  std::span<uint64_t> spins;  // At index().
  temper::Records records;

  // What the steps of a round leave for one another.
  std::vector<uint64_t> counts;  // At count_index().
  std::vector<Chosen> lowest;    // The replicas that have set a record.
  std::vector<Chosen> swapped;   // Those that change places with the next colder.

  // By group, then position, then lane.
  size_t index(uint32_t temperature, uint32_t position) const {
    return (size_t{temperature / lanes} * (sites + temper::kMarks) + position) * lanes + temperature % lanes;
  }
  size_t count_index(uint32_t temperature, uint32_t sample, TemperCount count) const {
    const size_t row = (size_t{temperature / lanes} * temper::kBlockSamples + sample) * kTemperCounts + count;
    return row * lanes + temperature % lanes;
  }
};

// The positions of one colour from `first` up to `last`, counted within the colour. Both are even.
struct HalfSweep {
  uint32_t time = 0;
  uint32_t colour = 0;
  uint32_t first = 0;
  uint32_t last = 0;
};

// The steps of a round, in order. Calls of one step for other groups or positions may run at the same time.
struct TemperKernels {
  uint32_t lanes = 1;
  void (*sweep)(TemperBlock& block, uint32_t group, const HalfSweep& half);
  void (*count)(TemperBlock& block, uint32_t group);
  // Adds to the sums, and chooses the records and the exchanges.
  void (*settle)(TemperBlock& block, uint32_t round);
  // Carries out those choices at some positions.
  void (*trade)(TemperBlock& block, uint32_t first, uint32_t last);
};

}  // namespace ketseal::cpu
