#include "kernels/cpu/frames/effects.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>

#include "oplog/frames/walk.h"
#include "support/bits.h"

namespace ketseal::cpu {
namespace {

using frames::Kind;
using frames::Op;
using frames::pauli_x;
using frames::pauli_z;

// The bits of a group's rows can then be numbered in 32 bits.
constexpr uint64_t kMaxSteps = uint64_t{1} << 22;
// In members of sets. Past the first, frames are faster; the second bounds memory.
constexpr uint64_t kWorkPerStep = 64, kMaxWork = uint64_t{1} << 25, kFreeWork = uint64_t{1} << 20;

// Bits of the row, in falling order.
using Set = std::vector<uint32_t>;

// Holds, for each Pauli and each record, the bits of the row that flipping it at this point would flip.
class BackwardPass {
 public:
  explicit BackwardPass(const FrameProgram& program)
      : program_(program),
        paulis_(pauli_x(program.log.qubits)),
        records_(std::bit_ceil(std::max(program.totals.lookback, 1U))),
        recorded_(program.totals.records),
        detectors_(static_cast<uint32_t>(program.shape.detectors)),
        work_limit_(std::min(kFreeWork + kWorkPerStep * program.totals.steps, kMaxWork)) {
    result_.quiet_row = program.reference;
    for (const FastClock& clock : program.clocks) {
      sites_left_.push_back(clock.positions / frames::kGroupShots);
      result_.sites.emplace_back(sites_left_.back());
    }
    for (uint32_t lookback = 1; lookback <= records_.size(); ++lookback) start_record(lookback);
  }

  std::optional<Effects> run(const std::stop_token& stop) {
    const std::vector<Op>& ops = program_.log.ops;
    struct Loop {
      size_t end;
      uint64_t trips;
    };
    std::vector<Loop> loops;
    for (size_t next = ops.size(); next > 0 && alive();) {
      const Op& op = ops[--next];
      if (op.kind == Kind::end) {
        loops.push_back({next, 0});
      } else if (op.kind != Kind::repeat) {
        undo(op);
      } else if (++loops.back().trips == op.number) {
        loops.pop_back();
      } else {
        frames::heed(stop);
        next = loops.back().end;
      }
    }
    for (uint32_t qubit = 0; qubit < program_.log.qubits; ++qubit) undo_gauge(qubit);
    return alive() ? std::optional(std::move(result_)) : std::nullopt;
  }

 private:
  bool alive() const { return linear_ && work_ <= work_limit_; }
  Set& x(uint32_t qubit) { return paulis_[pauli_x(qubit)]; }
  Set& z(uint32_t qubit) { return paulis_[pauli_z(qubit)]; }
  Set& record(uint32_t lookback) { return records_[(recorded_ - lookback) & (records_.size() - 1)]; }

  void start_record(uint32_t lookback) {
    record(lookback).clear();
    if (program_.shape.measurements > 0 && lookback <= recorded_)
      record(lookback).push_back(static_cast<uint32_t>(recorded_ - lookback));
  }

  void undo_record() {
    --recorded_;
    start_record(static_cast<uint32_t>(records_.size()));
  }

  void undo_gauge(uint32_t qubit) { linear_ = linear_ && z(qubit).empty(); }

  void add(Set& set, std::span<const uint32_t> other) {
    if (other.empty()) return;
    scratch_.clear();
    std::ranges::set_symmetric_difference(set, other, std::back_inserter(scratch_), std::greater());
    work_ += set.size() + other.size();
    set.assign(scratch_.begin(), scratch_.end());
  }

  void undo(const Op& op) {
    switch (op.kind) {
      case Kind::pad:
        for (uint64_t k = 0; k < op.number; ++k) undo_record();
        return;
      case Kind::noise: return undo_noise(op);
      case Kind::error: return undo_error(op);
      case Kind::otherwise: linear_ = false; return;
      case Kind::detector:
        if (program_.shape.detectors == 0) return;
        --detectors_;
        for (const uint32_t lookback : op.targets) add(record(lookback), std::array{detectors_});
        return;
      case Kind::cx:
      case Kind::cz:
      case Kind::feedback:
      case Kind::sweep:
        for (size_t k = op.targets.size(); k > 0 && alive(); k -= 2)
          undo_pair(op.kind, op.targets[k - 2], op.targets[k - 1]);
        return;
      default:
        for (size_t k = op.targets.size(); k > 0 && alive(); --k) undo_single(op, op.targets[k - 1]);
    }
  }

  void undo_single(const Op& op, uint32_t target) {
    switch (op.kind) {
      case Kind::h: return x(target).swap(z(target));
      case Kind::s: return add(x(target), z(target));
      case Kind::measure:
        undo_gauge(target);
        add(x(target), record(1));
        return undo_record();
      case Kind::reset: undo_gauge(target); return x(target).clear();
      case Kind::observe: return observe(record(target), op.number);
      case Kind::observe_pauli: return observe(paulis_[target ^ 1], op.number);
      default: return;
    }
  }

  void observe(Set& set, uint64_t observable) {
    if (program_.shape.observables > 0)
      add(set, std::array{static_cast<uint32_t>(program_.shape.detectors + observable)});
  }

  void undo_pair(Kind kind, uint32_t first, uint32_t second) {
    if (kind == Kind::cx) {
      add(x(first), x(second));
      add(z(second), z(first));
    } else if (kind == Kind::cz) {
      add(x(first), z(second));
      add(x(second), z(first));
    } else if (kind == Kind::feedback) {
      add(record(first), paulis_[second]);
    } else if (std::ranges::binary_search(program_.request.sweep, first)) {
      for (const uint32_t flipped : paulis_[second]) result_.quiet_row[flipped / 64] ^= bit(flipped % 64);
      work_ += paulis_[second].size();
    }
  }

  void undo_noise(const Op& op) {
    const frames::Channel& channel = program_.log.channels[op.number];
    uint32_t used = 0;
    for (const frames::Outcome& outcome : channel.outcomes) used |= outcome.flips;
    for (size_t end = op.targets.size(); end > 0 && alive(); end -= channel.site_targets()) {
      const uint32_t* site = &op.targets[end - channel.site_targets()];
      const size_t first = result_.effects.size();
      for (uint32_t left = used; left != 0; left &= left - 1) {
        const unsigned cause = lowest_bit(left);
        const uint32_t target = site[cause / 2];
        add_cause(first, cause / 2 < channel.qubits ? paulis_[2 * target + cause % 2] : record(target),
                  1U << cause);
      }
      close_site(op.number, first);
    }
  }

  void undo_error(const Op& op) {
    Set flipped;
    for (size_t k = 0; k < op.targets.size() && alive(); ++k) add(flipped, paulis_[op.targets[k]]);
    const size_t first = result_.effects.size();
    add_cause(first, flipped, kAnyOutcome);
    close_site(op.number, first);
  }

  // Merges the set into the effects from `first` on, which are in its order.
  void add_cause(size_t first, const Set& set, uint32_t cause) {
    std::vector<Effect>& effects = result_.effects;
    merged_.assign(effects.begin() + static_cast<ptrdiff_t>(first), effects.end());
    effects.resize(first);
    auto old = merged_.begin();
    for (const uint32_t flipped : set) {
      while (old != merged_.end() && old->bit() > flipped) effects.push_back(*old++);
      const bool shared = old != merged_.end() && old->bit() == flipped;
      effects.push_back(Effect::of(flipped, shared ? (old++)->causes() | cause : cause));
    }
    effects.insert(effects.end(), old, merged_.end());
    work_ += set.size();
  }

  void close_site(uint64_t channel, size_t first) {
    const uint32_t clock = program_.pickers[channel].clock;
    result_.sites[clock][--sites_left_[clock]] = {static_cast<uint32_t>(channel),
                                                  static_cast<uint32_t>(first),
                                                  static_cast<uint32_t>(result_.effects.size() - first)};
  }

  const FrameProgram& program_;
  Effects result_;
  std::vector<Set> paulis_, records_;
  Set scratch_;
  std::vector<Effect> merged_;
  std::vector<size_t> sites_left_;
  uint64_t recorded_;
  uint32_t detectors_;
  uint64_t work_ = 0, work_limit_;
  bool linear_ = true;
};

}  // namespace

std::optional<Effects> find_effects(const FrameProgram& program, const std::stop_token& stop) {
  if (program.totals.steps > kMaxSteps) return std::nullopt;
  return BackwardPass(program).run(stop);
}

}  // namespace ketseal::cpu
