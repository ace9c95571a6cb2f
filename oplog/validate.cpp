#include "oplog/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "oplog/limits.h"
#include "support/bits.h"

namespace ketseal {
namespace {

template <class... Values>
Violation wrong(std::string_view field, fmt::format_string<Values...> format, Values&&... values) {
  return {ErrorKind::input, field, fmt::format(format, std::forward<Values>(values)...)};
}

Verdict check_limit(std::string_view field, uint64_t count, uint64_t limit, std::string_view things) {
  if (count <= limit) return std::nullopt;
  return Violation{ErrorKind::limit, field,
                   fmt::format("{} {} are past the limit of {}", count, things, limit)};
}

Verdict check_qubit(std::string_view field, Qubit qubit, const Header& header) {
  if (qubit < header.qubits) return std::nullopt;
  return wrong(field, "found qubit {}, expected one below {}", qubit, header.qubits);
}

// Adds the qubit to the set `seen`, in which it must not be yet.
Verdict check_new_qubit(std::string_view field, Qubit qubit, const Header& header, uint64_t& seen) {
  if (Verdict verdict = check_qubit(field, qubit, header)) return verdict;
  if ((seen & bit(qubit)) != 0) return wrong(field, "qubit {} stands twice", qubit);
  seen |= bit(qubit);
  return std::nullopt;
}

Verdict check_range(std::string_view field, BitRange range, uint32_t bits) {
  if (range.count < 1 || range.count > 64)
    return wrong(field, "found a range of {} bits, expected 1 to 64", range.count);
  const uint64_t last = uint64_t{range.first} + range.count - 1;
  if (last >= bits) return wrong(field, "found bit {}, expected one below {}", last, bits);
  return std::nullopt;
}

Verdict check_expression(std::string_view field, const Expression& expression, uint32_t bits) {
  if (Verdict verdict = check_limit(field, expression.size(), limits::kExpressionTokens, "tokens"))
    return verdict;
  size_t depth = 0;
  for (const Token& token : expression) {
    if (const auto* range = std::get_if<BitRange>(&token)) {
      if (Verdict verdict = check_range(field, *range, bits)) return verdict;
    }
    if (!std::holds_alternative<Operator>(token)) {
      ++depth;
    } else if (depth-- < 2) {
      return wrong(field, "an operator has fewer than two values before it");
    }
  }
  if (depth != 1) return wrong(field, "the expression leaves {} values, expected 1", depth);
  return std::nullopt;
}

Verdict check_layout(const Header& header) {
  if (Verdict verdict = check_limit("layout", header.layout.size(), limits::kSourceQubits, "source qubits"))
    return verdict;
  uint64_t seen = 0;
  for (const std::optional<Qubit>& qubit : header.layout) {
    if (!qubit) continue;
    if (Verdict verdict = check_new_qubit("layout", *qubit, header, seen)) return verdict;
  }
  if (seen != low_bits(header.qubits)) return wrong("layout", "the layout lacks qubit {}", lowest_bit(~seen));
  return std::nullopt;
}

Verdict check_bits(const Header& header) {
  uint64_t bits = header.scratch_bits;
  for (const Register& one_register : header.registers) {
    if (one_register.bits == 0) return wrong("registers", "found a register of 0 bits, expected at least 1");
    bits += one_register.bits;
  }
  if (Verdict verdict = check_limit("registers", bits, limits::kBits, "classical bits")) return verdict;

  std::vector<bool> read(header.register_bits());
  for (const Measure& measure : header.readout) {
    if (Verdict verdict = check_qubit("readout", measure.qubit, header)) return verdict;
    if (measure.bit >= read.size()) {
      return wrong("readout", "found bit {}, expected one of the {} register bits", measure.bit, read.size());
    }
    if (read[measure.bit]) return wrong("readout", "bit {} stands twice", measure.bit);
    read[measure.bit] = true;
  }
  return std::nullopt;
}

}  // namespace

Verdict check_header(const Header& header) {
  if (Verdict verdict = check_limit("qubits", header.qubits, limits::kQubits, "qubits")) return verdict;
  if (header.width != 32 && header.width != 64)
    return wrong("width", "found width {}, expected 32 or 64", header.width);
  if (Verdict verdict = check_layout(header)) return verdict;
  return check_bits(header);
}

Verdict OpChecker::check(const Op& op) {
  if (Verdict verdict = check_limit("op", ++ops_, limits::kOps, "ops")) return verdict;
  return std::visit([this](const auto& one_op) { return this->check_op(one_op); }, op);
}

Verdict OpChecker::check_end() const {
  if (blocks_.empty()) return std::nullopt;
  return wrong("op", "the op-log ends inside a block, expected an end op");
}

Verdict OpChecker::check_op(const Gate& gate) const {
  if (gate.targets.size() > limits::kTargets) {
    return wrong("targets", "found {} targets, expected at most {}", gate.targets.size(), limits::kTargets);
  }
  if (Verdict verdict = check_limit("selectors", gate.selectors.size(), limits::kSelectors, "selectors"))
    return verdict;
  uint64_t seen = 0;
  for (const auto& [field, qubits] :
       {std::pair("targets", &gate.targets), std::pair("controls", &gate.controls),
        std::pair("selectors", &gate.selectors)}) {
    for (const Qubit qubit : *qubits) {
      if (Verdict verdict = check_new_qubit(field, qubit, header_, seen)) return verdict;
    }
  }
  if (const size_t each = gate.side() * gate.side(); gate.entries.size() != gate.matrices() * each) {
    return wrong("matrices", "found {} matrices, expected {} for {} selectors",
                 static_cast<double>(gate.entries.size()) / static_cast<double>(each), gate.matrices(),
                 gate.selectors.size());
  }
  if (header_.width == 64) return std::nullopt;
  for (const Fixed& entry : gate.entries) {
    if (std::in_range<int32_t>(entry.re) && std::in_range<int32_t>(entry.im)) continue;
    return wrong("matrices", "found the entry {}, {}, expected parts that fit 32 bits", entry.re, entry.im);
  }
  return std::nullopt;
}

Verdict OpChecker::check_op(const Measure& measure) const {
  if (Verdict verdict = check_qubit("qubit", measure.qubit, header_)) return verdict;
  return check_range("bit", {measure.bit, 1}, bits_);
}

Verdict OpChecker::check_op(const Reset& reset) const {
  return check_qubit("qubit", reset.qubit, header_);
}

Verdict OpChecker::check_op(const Set& set) const {
  if (Verdict verdict = check_range("bits", set.bits, bits_)) return verdict;
  return check_expression("value", set.value, bits_);
}

Verdict OpChecker::check_op(const If& branch) {
  if (Verdict verdict = check_expression("test", branch.test, bits_)) return verdict;
  return open(Block::then_branch);
}

Verdict OpChecker::check_op(const Else& /*other*/) {
  if (blocks_.empty() || blocks_.back() != Block::then_branch)
    return wrong("op", "this else belongs to no if");
  blocks_.back() = Block::else_branch;
  return std::nullopt;
}

Verdict OpChecker::check_op(const Loop& loop) {
  if (loop.limit == 0) return wrong("limit", "found a limit of 0 trips, expected at least 1");
  if (Verdict verdict = check_limit("limit", loop.limit, limits::kLoopTrips, "trips")) return verdict;
  return open(Block::loop);
}

Verdict OpChecker::check_op(const Break& leave) const {
  const auto loops = std::count(blocks_.begin(), blocks_.end(), Block::loop);
  if (leave.loops >= 1 && leave.loops <= loops) return std::nullopt;
  return wrong("loops", "this break leaves {} loops, but stands in {}", leave.loops, loops);
}

Verdict OpChecker::check_op(const End& /*end*/) {
  if (blocks_.empty()) return wrong("op", "this end closes no block");
  blocks_.pop_back();
  return std::nullopt;
}

Verdict OpChecker::open(Block block) {
  blocks_.push_back(block);
  return check_limit("op", blocks_.size(), limits::kBlockDepth, "nested blocks");
}

void validate(const Oplog& log) {
  if (const Verdict verdict = check_header(log.header)) throw Error(verdict->kind, verdict->message);
  OpChecker checker(log.header);
  for (size_t op = 0; op <= log.ops.size(); ++op) {
    const Verdict verdict = op < log.ops.size() ? checker.check(log.ops[op]) : checker.check_end();
    if (verdict) throw Error(verdict->kind, op, verdict->message);
  }
}

}  // namespace ketseal
