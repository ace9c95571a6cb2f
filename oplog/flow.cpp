#include "oplog/flow.h"

#include <fmt/core.h>

#include "oplog/limits.h"
#include "support/error.h"

namespace ketseal {
namespace {

int64_t value_at(const Cursor& cursor, const Expression& expression) {
  const std::optional<int64_t> value = evaluate(expression, cursor.bits);
  if (!value) throw Error(ErrorKind::input, cursor.op, "division by zero");
  return *value;
}

void count_steps(Cursor& cursor, uint64_t steps) {
  const uint64_t room = limits::kStepsPerShot - cursor.steps;
  if (steps > room) {
    throw Error(ErrorKind::limit, cursor.op + room,
                fmt::format("a shot ran past the limit of {} ops", limits::kStepsPerShot));
  }
  cursor.steps += steps;
}

}  // namespace

Flow::Flow(const Oplog& log) : log_(log), partner_(log.ops.size()) {
  std::vector<size_t> blocks, loops;
  for (size_t k = 0; k < log.ops.size(); ++k) {
    const Op& op = log.ops[k];
    if (std::holds_alternative<If>(op)) {
      blocks.push_back(k);
    } else if (std::holds_alternative<Loop>(op)) {
      blocks.push_back(k);
      loops.push_back(k);
    } else if (std::holds_alternative<Else>(op)) {
      partner_[blocks.back()] = k;
      blocks.back() = k;
    } else if (const auto* leave = std::get_if<Break>(&op)) {
      partner_[k] = loops[loops.size() - leave->loops];
    } else if (std::holds_alternative<End>(op)) {
      partner_[blocks.back()] = k;
      partner_[k] = blocks.back();
      if (!loops.empty() && loops.back() == blocks.back()) loops.pop_back();
      blocks.pop_back();
    }
  }
  size_t row_end = log.ops.size();
  for (size_t k = log.ops.size(); k-- > 0;) {
    if (std::holds_alternative<Gate>(log.ops[k])) {
      partner_[k] = row_end;
    } else {
      row_end = k;
      if (std::holds_alternative<Break>(log.ops[k])) partner_[k] = partner_[partner_[k]];
    }
  }
}

Cursor Flow::start() const {
  return {.bits = std::vector<uint64_t>((log_.header.bits() + 63) / 64)};
}

void Flow::advance(Cursor& cursor) const {
  while (step(cursor)) continue;
}

bool Flow::step(Cursor& cursor) const {
  if (cursor.op >= log_.ops.size()) return false;
  const Op& op = log_.ops[cursor.op];
  if (std::holds_alternative<Gate>(op) || std::holds_alternative<Measure>(op) ||
      std::holds_alternative<Reset>(op)) {
    return false;
  }
  count_steps(cursor, 1);
  const size_t partner = partner_[cursor.op];
  if (const auto* set = std::get_if<Set>(&op)) {
    write_bits(cursor.bits, set->bits, static_cast<uint64_t>(value_at(cursor, set->value)));
  } else if (const auto* branch = std::get_if<If>(&op)) {
    if (value_at(cursor, branch->test) == 0) cursor.op = partner;
  } else if (std::holds_alternative<Else>(op)) {
    cursor.op = partner;
  } else if (std::holds_alternative<Loop>(op)) {
    cursor.trips.push_back(1);
  } else if (const auto* leave = std::get_if<Break>(&op)) {
    cursor.trips.resize(cursor.trips.size() - leave->loops);
    cursor.op = partner;
  } else if (const auto* loop = std::get_if<Loop>(&log_.ops[partner])) {
    if (++cursor.trips.back() > loop->limit) {
      throw Error(ErrorKind::limit, partner,
                  fmt::format("a shot did not leave this loop within its limit of {} trips", loop->limit));
    }
    cursor.op = partner;
  }
  ++cursor.op;
  return true;
}

void Flow::pass_gates(Cursor& cursor) const {
  count_steps(cursor, partner_[cursor.op] - cursor.op);
  cursor.op = partner_[cursor.op];
}

void Flow::pass_collapse(Cursor& cursor, bool outcome) const {
  count_steps(cursor, 1);
  if (const auto* measure = std::get_if<Measure>(&log_.ops[cursor.op])) {
    write_bits(cursor.bits, {measure->bit, 1}, outcome ? 1 : 0);
  }
  ++cursor.draws;
  ++cursor.op;
}

Qubit collapsed_qubit(const Op& op) {
  const auto* measure = std::get_if<Measure>(&op);
  return measure != nullptr ? measure->qubit : std::get<Reset>(op).qubit;
}

}  // namespace ketseal
