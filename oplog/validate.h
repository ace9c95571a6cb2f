#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oplog/oplog.h"
#include "support/error.h"

// The rules of specs/oplog.md, line by line, for validate() and for the reader.
namespace ketseal {

struct Violation {
  ErrorKind kind = ErrorKind::input;
  std::string_view field;  // The line's field at fault.
  std::string message;
};

using Verdict = std::optional<Violation>;

Verdict check_header(const Header& header);

// Takes the ops of one op-log in order. The header has passed check_header(), and outlives this.
class OpChecker {
 public:
  explicit OpChecker(const Header& header) : header_(header), bits_(header.bits()) {}

  Verdict check(const Op& op);
  Verdict check_end() const;

 private:
  enum class Block { then_branch, else_branch, loop };

  Verdict check_op(const Gate& gate) const;
  Verdict check_op(const Measure& measure) const;
  Verdict check_op(const Reset& reset) const;
  Verdict check_op(const Set& set) const;
  Verdict check_op(const If& branch);
  Verdict check_op(const Else& other);
  Verdict check_op(const Loop& loop);
  Verdict check_op(const Break& leave) const;
  Verdict check_op(const End& end);
  Verdict open(Block block);

  const Header& header_;
  uint32_t bits_;
  uint64_t ops_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace ketseal
