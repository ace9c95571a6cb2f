#pragma once

#include <cstdint>

#include "support/wide.h"

namespace ketseal {

enum class Purpose : uint32_t {
  collapse = 0,
  readout = 1,
  probe = 2,
  // Of a frames op-log. Bits 8 and up of the word are free for these and for tempering to count with.
  noise = 3,
  gauge = 4,
  // Of a temper op-log.
  couplings = 5,
  spins = 6,
  flips = 7,
  exchanges = 8,
};

// The Philox4x32-10 block at counter (shot low, shot high, number, purpose) under key (seed low, seed high),
// with its first word lowest.
Uint128 draw(uint64_t seed, uint64_t shot, uint32_t number, Purpose purpose);

// floor(block * weight / 2^128). The outcome is the first whose running weight exceeds it: in index order for
// the readout (draw number 0), and 0 before 1 for a measurement or reset (draw number Cursor::draws).
Wide threshold(Uint128 block, const Wide& weight);

// The largest s >= 0 with 4^s * weight <= 2^(2 * width - 4), or 0 if there is none. The weight is positive.
unsigned collapse_shift(const Wide& weight, uint32_t width);

}  // namespace ketseal
