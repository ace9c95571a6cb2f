#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "oplog/frames/oplog.h"
#include "support/wide.h"

// Which errors a shot holds: the integers that specs/frames.md derives from the channels, and the draws.
namespace ketseal::frames {

// Consecutive shots share their draws, each with one bit of a word.
constexpr uint64_t kGroupShots = 64;
constexpr unsigned kClockShift = 57;  // A counter holds the clock above the group.
constexpr unsigned kGapBits = 26;
constexpr uint64_t kLeastRate = uint64_t{1} << 12;

// Runs over the positions (site, shot in the group) of its channels, and makes each a candidate for an error.
struct Clock {
  uint64_t rate = 0;                          // The chance of that, in units of 2^-32.
  std::array<uint64_t, kGapBits> quiet = {};  // That of no candidate in 2^k positions, in units of 2^-64.
};

// A candidate has the first outcome whose threshold exceeds its 63-bit choice, and may have none.
struct Thinning {
  uint32_t clock = 0;
  std::array<uint64_t, kMaxOutcomes> thresholds = {};  // Past the channel's outcomes, above every choice.
};

struct Clocks {
  std::vector<Clock> clocks;       // By rising rate: at most 21.
  std::vector<Thinning> channels;  // Those of the op-log.
};

Clocks clocks_of(const Oplog& log);

// The positions that pass before the next candidate.
uint64_t gap_of(const Clock& clock, uint64_t uniform);

// The low half gives the gap before candidate `number`, and the highest 63 bits are its choice.
Uint128 noise_block(uint64_t seed, uint64_t group, uint32_t clock, uint64_t number);
// The qubits at the start, and then the targets of measure and reset, take one each.
uint64_t gauge_word(uint64_t seed, uint64_t group, uint64_t number);

}  // namespace ketseal::frames
