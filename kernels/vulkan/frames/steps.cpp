#include "kernels/vulkan/frames/steps.h"

#include <algorithm>
#include <array>
#include <utility>

#include "oplog/frames/walk.h"

namespace ketseal::vulkan {
namespace {

using frames::Kind;
using frames::Op;

static_assert(kClockEntries == frames::kGapBits && kThresholds == frames::kMaxOutcomes);

class StepWriter {
 public:
  StepWriter(const FramePlan& plan, uint32_t turns, const Stretch& stretch)
      : plan_(plan), words_(plan.words), most_turns_(turns), stretch_(stretch) {}

  void write(const std::stop_token& stop) {
    for (uint32_t qubit = 0; qubit < plan_.log.qubits; ++qubit) gauge(qubit);
    for (frames::Walk walk(plan_.log.ops, stop); const Op* op = walk.next();) put_op(*op);
    for (uint32_t k = 0; k < plan_.shape.measurements; ++k) {
      if ((plan_.reference[k / 64] >> k % 64 & 1) != 0) put({kFrameNot, words_.row + k, words_.row + k});
    }
    flush();
  }

 private:
  uint32_t pauli(uint32_t pauli) const { return words_.frame + pauli; }
  uint32_t x(uint32_t qubit) const { return pauli(frames::pauli_x(qubit)); }
  uint32_t z(uint32_t qubit) const { return pauli(frames::pauli_z(qubit)); }
  uint32_t record(uint32_t lookback) const {
    return words_.records + static_cast<uint32_t>((recorded_ - lookback) % words_.record_count);
  }

  void flush() {
    constexpr double kTurnCost = 16, kCandidateCost = 400;
    if (!steps_.empty())
      stretch_(steps_, static_cast<uint64_t>(kTurnCost * turns_ + kCandidateCost * candidates_));
    steps_.clear();
    turns_ = candidates_ = 0;
  }

  void put(const FrameStep& step) {
    steps_.push_back(step);
    if (++turns_ >= most_turns_) flush();
  }

  // Invocations that run in step wait for each other's candidates. Counting those of 32 errs on the safe
  // side, and the kernel reports a loop that was cut short all the same.
  void put_site(uint32_t kind, uint32_t a, uint32_t b, uint64_t channel) {
    const uint64_t rate = plan_.clocks.clocks[plan_.clocks.channels[channel].clock].rate;
    const double candidates = frames::kGroupShots * std::min(32 * 0x1p-32 * static_cast<double>(rate), 1.0);
    candidates_ += candidates;
    turns_ += 1 + candidates;
    put({kind, a, b, static_cast<uint32_t>(channel)});
  }

  void add(uint32_t word, uint32_t other) { put({kFrameXor, word, other}); }
  void clear(uint32_t word) { add(word, word); }

  void gauge(uint32_t qubit) {
    put({kFrameGauge, z(qubit), static_cast<uint32_t>(gauges_), static_cast<uint32_t>(gauges_ >> 32)});
    ++gauges_;
  }

  void put_op(const Op& op) {
    switch (op.kind) {
      case Kind::pad:
        for (uint64_t k = 0; k < op.number; ++k, ++recorded_) clear(record(0));
        return;
      case Kind::noise: return put_noise(op);
      case Kind::error:
      case Kind::otherwise: return put_error(op);
      case Kind::detector:
        if (plan_.shape.detectors == 0) return;
        for (const uint32_t lookback : op.targets) add(words_.row + detectors_, record(lookback));
        ++detectors_;
        return;
      case Kind::cx:
      case Kind::cz:
      case Kind::feedback:
      case Kind::sweep:
        for (size_t k = 0; k < op.targets.size(); k += 2) put_pair(op.kind, op.targets[k], op.targets[k + 1]);
        return;
      default:
        for (const uint32_t target : op.targets) put_single(op, target);
    }
  }

  void put_single(const Op& op, uint32_t target) {
    switch (op.kind) {
      case Kind::h: return put({kFrameSwap, x(target), z(target)});
      case Kind::s: return add(z(target), x(target));
      case Kind::measure:
        put({kFrameCopy, record(0), x(target)});
        ++recorded_;
        return gauge(target);
      case Kind::reset: clear(x(target)); return gauge(target);
      case Kind::observe: return observe(op.number, record(target));
      case Kind::observe_pauli: return observe(op.number, pauli(target ^ 1));
      default: return;
    }
  }

  void observe(uint64_t observable, uint32_t word) {
    if (plan_.shape.observables > 0)
      add(static_cast<uint32_t>(words_.row + plan_.shape.detectors + observable), word);
  }

  void put_pair(Kind kind, uint32_t first, uint32_t second) {
    if (kind == Kind::cx) {
      add(x(second), x(first));
      add(z(first), z(second));
    } else if (kind == Kind::cz) {
      add(z(second), x(first));
      add(z(first), x(second));
    } else if (kind == Kind::feedback) {
      add(pauli(second), record(first));
    } else if (std::ranges::binary_search(plan_.request.sweep, first)) {
      put({kFrameNot, pauli(second), pauli(second)});
    }
  }

  void put_noise(const Op& op) {
    const frames::Channel& channel = plan_.log.channels[op.number];
    for (size_t site = 0; site < op.targets.size(); site += channel.site_targets()) {
      std::array<uint32_t, 2> words = {};
      for (uint32_t k = 0; k < channel.site_targets(); ++k)
        words.at(k) = k < channel.qubits ? x(op.targets[site + k]) : record(op.targets[site + k]);
      put_site(kFrameNoise, words[0], words[1], op.number);
    }
  }

  void put_error(const Op& op) {
    if (op.kind == Kind::error) clear(words_.flag);
    put_site(kFrameHit, words_.hit, 0, op.number);
    put({kFrameAndNot, words_.hit, words_.flag});
    add(words_.flag, words_.hit);
    for (const uint32_t target : op.targets) add(pauli(target), words_.hit);
    clear(words_.hit);
  }

  const FramePlan& plan_;
  const FrameWords& words_;
  double most_turns_, turns_ = 0, candidates_ = 0;
  const Stretch& stretch_;
  std::vector<FrameStep> steps_;
  uint64_t recorded_ = 0, gauges_ = 0;
  uint32_t detectors_ = 0;
};

}  // namespace

FramePlan::FramePlan(const frames::Oplog& log, frames::Request request)
    : log(log),
      request(std::move(request)),
      totals(frames::validate(log)),
      shape(frames::shape_of(log, totals, this->request)),
      clocks(frames::clocks_of(log)) {
  const auto take = [this](uint64_t count) { return std::exchange(words.count, words.count + count); };
  take(kClockWords * clocks.clocks.size());
  words.flag = take(1);
  words.hit = take(1);
  words.frame = take(frames::pauli_x(log.qubits));
  words.row = take(uint64_t{32} * row_words());
  words.record_count =
      shape.measurements > 0 ? static_cast<uint32_t>(shape.measurements) : totals.lookback + 1;
  words.records = shape.measurements > 0 ? words.row : take(words.record_count);
  take(1);
}

std::vector<uint64_t> noise_entries(const FramePlan& plan) {
  std::vector<uint64_t> entries;
  for (const frames::Clock& clock : plan.clocks.clocks)
    entries.insert(entries.end(), clock.quiet.begin(), clock.quiet.end());
  for (size_t number = 0; number < plan.log.channels.size(); ++number) {
    const frames::Thinning& thinning = plan.clocks.channels[number];
    const std::vector<frames::Outcome>& outcomes = plan.log.channels[number].outcomes;
    entries.insert(entries.end(), thinning.thresholds.begin(), thinning.thresholds.end());
    uint64_t& flips = entries.emplace_back();
    for (size_t k = 0; k < outcomes.size(); ++k) flips |= uint64_t{outcomes[k].flips} << (4 * k);
    entries.push_back(thinning.clock | outcomes.size() << 32);
  }
  return entries;
}

void lay_out_steps(const FramePlan& plan, uint32_t turns, const std::stop_token& stop,
                   const Stretch& stretch) {
  StepWriter(plan, turns, stretch).write(stop);
}

}  // namespace ketseal::vulkan
