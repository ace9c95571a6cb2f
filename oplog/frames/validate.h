#pragma once

#include <vector>

#include "oplog/frames/kinds.h"
#include "oplog/frames/oplog.h"
#include "oplog/validate.h"

// The rules of specs/frames.md, line by line, for validate() and for the reader.
namespace ketseal::frames {

Verdict check_sizes(const Oplog& log);
Verdict check_channel(const Channel& channel);

// Takes the ops of one op-log in order. Its sizes and channels have passed, and it outlives this.
class OpChecker {
 public:
  explicit OpChecker(const Oplog& log) : log_(log) { totals_.sites.resize(log.channels.size()); }

  Verdict check(const Op& op);
  Verdict check_end() const;
  const Totals& totals() const { return totals_; }

 private:
  Verdict check_number(const Op& op) const;
  Verdict check_targets(const Op& op);
  Verdict check_target(Target target, uint32_t value);
  Verdict count(const Op& op);

  struct Block {
    uint64_t times = 1;           // Its own.
    uint64_t runs = 1;            // Of each op inside it, in one shot.
    uint64_t records_before = 0;  // On the first way into it.
  };

  const Oplog& log_;
  Totals totals_;
  std::vector<Block> blocks_ = {Block{}};
  uint64_t size_ = 0;
  uint64_t records_ = 0;  // When a shot first comes to the next op.
};

}  // namespace ketseal::frames
