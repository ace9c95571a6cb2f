#pragma once

#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

namespace ketseal {

// Where a shot stands: all of it that is classical. Shots that have seen the same outcomes stand alike.
struct Cursor {
  size_t op = 0;                // The next op; the number of ops at the end.
  uint32_t draws = 0;           // Measurements and resets so far.
  uint64_t steps = 0;           // Ops so far.
  std::vector<uint64_t> bits;   // 64 to a word.
  std::vector<uint32_t> trips;  // Of each loop around `op`, outermost first.
};

// The classical side of running an op-log, which must outlive it.
class Flow {
 public:
  explicit Flow(const Oplog& log);

  Cursor start() const;
  // Runs classical ops until the cursor is at a gate, a measurement, a reset or the end. Throws, with the
  // op's index, at a division by zero or a limit.
  void advance(Cursor& cursor) const;
  // One op of advance(). False if there is none to run.
  bool step(Cursor& cursor) const;
  // Steps over the gates in a row at the cursor.
  void pass_gates(Cursor& cursor) const;
  // Steps over the measurement or reset at the cursor, which gave `outcome`.
  void pass_collapse(Cursor& cursor, bool outcome) const;

 private:
  const Oplog& log_;
  // For a gate, the end of its row of gates. For If, its Else or End; for Else and Break, the End that they
  // leave by; for End, the op that opened the block.
  std::vector<size_t> partner_;
};

// The qubit of a measurement or reset.
Qubit collapsed_qubit(const Op& op);

}  // namespace ketseal
