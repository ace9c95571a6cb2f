#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "oplog/temper/results.h"

// A block as every device holds it, with bit k of a word for its sample k. Sites stand in checkerboard order:
// site i has the position colour(i) * sites / 2 + i / 2.
namespace ketseal::temper {

// A position has one to each neighbour, for each axis the next and then the previous.
struct Link {
  uint32_t position = 0;
  uint32_t negative = 0;  // The samples in which the coupling is -1.
};

// Two positions after the sites travel with each replica as its spins do. The first is set once the replica
// has been hottest, and the second while it is on its way back from the coldest.
constexpr uint32_t kMarks = 2;

struct Records {
  std::array<int32_t, kBlockSamples> lowest_energies{};
  std::array<uint32_t, kBlockSamples> round_trips{};
  std::vector<Sums> sums;              // By temperature, then sample.
  std::vector<uint32_t> lowest_spins;  // By position.
};

// All that changes from round to round.
struct Ladder {
  std::vector<uint64_t> spins;  // By position, then temperature. Replica 1 is the upper half.
  Records records;
};

}  // namespace ketseal::temper
