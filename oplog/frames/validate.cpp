#include "oplog/frames/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "support/wide.h"

namespace ketseal::frames {
namespace {

Violation past_limit(std::string_view field, std::string_view what, uint64_t limit) {
  return {ErrorKind::limit, field, fmt::format("more {} than the limit of {}", what, limit)};
}

Verdict below(uint64_t value, uint64_t count, std::string_view field, std::string_view what) {
  if (value < count) return std::nullopt;
  return Violation{ErrorKind::input, field,
                   fmt::format("expected {} below {}, found {}", what, count, value)};
}

Violation wrong(std::string_view field, std::string message) {
  return {ErrorKind::input, field, std::move(message)};
}

std::array<Target, 2> site_of(const Channel& channel) {
  std::array<Target, 2> site = {};
  std::fill_n(site.begin(), channel.qubits, Target::qubit);
  if (channel.record) site.at(channel.qubits) = Target::lookback;
  return site;
}

}  // namespace

Verdict check_sizes(const Oplog& log) {
  if (log.qubits > kMaxQubits) return past_limit("qubits", "qubits", kMaxQubits);
  if (log.observables > kMaxObservables) return past_limit("observables", "observables", kMaxObservables);
  if (log.channels.size() > kMaxChannels) return past_limit("channels", "noise channels", kMaxChannels);
  return std::nullopt;
}

Verdict check_channel(const Channel& channel) {
  if (channel.qubits > 2 || channel.site_targets() < 1 || channel.site_targets() > 2)
    return wrong("qubits", "expected a site of one or two targets, its qubits and its record counted");
  if (channel.outcomes.size() > kMaxOutcomes) return past_limit("outcomes", "outcomes", kMaxOutcomes);
  uint64_t left = kCertain;
  for (const Outcome& outcome : channel.outcomes) {
    const uint32_t patterns = 1U << (channel.qubits + channel.site_targets());
    if (Verdict verdict = below(outcome.flips, patterns, "outcomes", "flips")) return verdict;
    if (outcome.weight == 0 || outcome.weight > left)
      return wrong("outcomes", "expected positive weights whose sum is at most 2^63");
    left -= outcome.weight;
  }
  return std::nullopt;
}

Verdict OpChecker::check(const Op& op) {
  if (Verdict verdict = check_number(op)) return verdict;
  if (Verdict verdict = check_targets(op)) return verdict;
  if (Verdict verdict = count(op)) return verdict;
  if (op.kind == Kind::repeat) {
    if (blocks_.size() > kMaxDepth) return past_limit("op", "nested repeats", kMaxDepth);
    const Uint128 runs = Uint128{blocks_.back().runs} * op.number;
    if (runs > kMaxSteps) return past_limit("times", "steps in one shot", kMaxSteps);
    blocks_.push_back({op.number, static_cast<uint64_t>(runs), records_});
  } else if (op.kind == Kind::end) {
    if (blocks_.size() == 1) return wrong("op", "found an end with no repeat");
    records_ += (records_ - blocks_.back().records_before) * (blocks_.back().times - 1);
    blocks_.pop_back();
  }
  return std::nullopt;
}

Verdict OpChecker::check_end() const {
  if (blocks_.size() == 1) return std::nullopt;
  return wrong("op", "expected the end of a repeat, found the end of the op-log");
}

Verdict OpChecker::check_number(const Op& op) const {
  const std::string_view field = record_of(op.kind).number;
  switch (op.kind) {
    case Kind::noise:
    case Kind::error:
    case Kind::otherwise: return below(op.number, log_.channels.size(), field, "a channel");
    case Kind::observe:
    case Kind::observe_pauli: return below(op.number, log_.observables, field, "an observable");
    case Kind::pad:
      return op.number > kMaxOpTargets ? past_limit(field, "records in an op", kMaxOpTargets) : Verdict();
    case Kind::repeat: return op.number == 0 ? wrong(field, "expected at least 1 trip, found 0") : Verdict();
    default: return below(op.number, 1, "op", "a number");
  }
}

Verdict OpChecker::check_targets(const Op& op) {
  if (op.targets.size() > kMaxOpTargets) return past_limit("targets", "targets in an op", kMaxOpTargets);
  const std::array<Target, 2> turns =
      op.kind == Kind::noise ? site_of(log_.channels[op.number]) : record_of(op.kind).targets;
  const size_t second = turns[1] == Target::none ? 0 : 1;
  if ((op.targets.size() & second) != 0)
    return wrong("targets", fmt::format("expected pairs of targets, found {} targets", op.targets.size()));
  for (size_t k = 0; k < op.targets.size(); ++k) {
    const Target target = turns[k & second];
    if (target == Target::qubit && op.targets[k] < log_.qubits) continue;
    if (Verdict verdict = check_target(target, op.targets[k])) return verdict;
  }
  for (size_t k = 0; turns[1] == Target::qubit && k < op.targets.size(); k += 2) {
    if (op.targets[k] == op.targets[k + 1])
      return wrong("targets", fmt::format("expected two different qubits, found {} twice", op.targets[k]));
  }
  return std::nullopt;
}

Verdict OpChecker::check_target(Target target, uint32_t value) {
  switch (target) {
    case Target::qubit: return below(value, log_.qubits, "targets", "a qubit");
    case Target::pauli: return below(value, pauli_x(log_.qubits), "targets", "a Pauli");
    case Target::sweep_bit:
      if (value >= kMaxSweepBits) return past_limit("targets", "sweep bits", kMaxSweepBits);
      totals_.sweep_bits = std::max(totals_.sweep_bits, value + 1);
      return std::nullopt;
    case Target::lookback:
      if (value == 0 || value > records_) {
        return wrong("targets",
                     fmt::format("expected a lookback to one of {} records, found {}", records_, value));
      }
      if (value > kMaxLookback) return past_limit("targets", "records in a lookback", kMaxLookback);
      totals_.lookback = std::max(totals_.lookback, value);
      return std::nullopt;
    default: return wrong("targets", "expected no targets");
  }
}

Verdict OpChecker::count(const Op& op) {
  const uint64_t runs = blocks_.back().runs, targets = op.targets.size();
  const uint64_t padded = op.kind == Kind::pad ? op.number : 0;
  size_ += 1 + targets;
  if (size_ > kMaxLogSize) return past_limit("op", "ops and targets", kMaxLogSize);
  totals_.steps += runs * (1 + targets + padded);
  if (totals_.steps > kMaxSteps) return past_limit("op", "steps in one shot", kMaxSteps);

  const uint64_t records = op.kind == Kind::measure ? targets : padded;
  records_ += records;
  totals_.records += runs * records;
  if (op.kind == Kind::measure || op.kind == Kind::reset) totals_.collapses += runs * targets;
  if (op.kind == Kind::detector) totals_.detectors += runs;
  if (op.kind == Kind::error || op.kind == Kind::otherwise) totals_.sites[op.number] += runs;
  if (op.kind == Kind::noise)
    totals_.sites[op.number] += runs * (targets / log_.channels[op.number].site_targets());
  return std::nullopt;
}

Totals validate(const Oplog& log) {
  const auto require = [](const Verdict& verdict) {
    if (verdict) throw Error(verdict->kind, verdict->message);
  };
  require(check_sizes(log));
  for (const Channel& channel : log.channels) require(check_channel(channel));
  OpChecker checker(log);
  for (size_t op = 0; op < log.ops.size(); ++op) {
    if (const Verdict verdict = checker.check(log.ops[op])) throw Error(verdict->kind, op, verdict->message);
  }
  require(checker.check_end());
  return checker.totals();
}

Shape shape_of(const Oplog& log, const Request& request) {
  return shape_of(log, validate(log), request);
}

Shape shape_of(const Oplog& log, const Totals& totals, const Request& request) {
  const bool measurements = request.output == Output::measurements;
  if (request.skip_reference && !measurements)
    throw Error(ErrorKind::usage, "only measurements have a reference sample to skip");
  if (std::ranges::adjacent_find(request.sweep, std::greater_equal()) != request.sweep.end())
    throw Error(ErrorKind::usage, "sweep bits must be listed once each, in rising order");
  const Shape shape = {
      .measurements = measurements ? totals.records : 0,
      .detectors = measurements ? 0 : totals.detectors,
      .observables = request.output == Output::detectors_and_observables ? log.observables : 0};
  if (shape.bits() > kMaxShotBits) {
    throw Error(ErrorKind::limit,
                fmt::format("a shot has {} bits, more than the limit of {}", shape.bits(), kMaxShotBits));
  }
  return shape;
}

}  // namespace ketseal::frames
