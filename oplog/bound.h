#pragma once

#include <vector>

#include "oplog/oplog.h"

namespace ketseal {

// The part of the error bound that follows from the op-log alone (specs/error-bound.md): a 2-norm distance
// for a static op-log, and a trace distance for a dynamic one. Finite, and the same bits on every machine.
double rounding_bound(const Oplog& log);

// The sum of the two parts, rounded up.
double total_bound(double rounding, double translation);

// The next double above a result that was rounded to nearest. 0 stays 0.
double round_up(double value);

// Adds up costs along the costliest path through blocks, with loops at their limit.
class PathCost {
 public:
  void add(double cost);
  // Takes note of an op that opens, divides or closes a block, and ignores any other.
  void pass(const Op& op);
  double total() const { return blocks_.front().cost; }

 private:
  struct Block {
    double cost = 0;
    double other_branch = 0;
    double repeats = 1;
  };
  std::vector<Block> blocks_{Block{}};
};

}  // namespace ketseal
