#include "verifier/frames/replay.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "oplog/frames/walk.h"
#include "verifier/frames/tableau.h"

namespace ketseal::frames {
namespace {

bool needs_reference(const Request& request) {
  return request.output == Output::measurements && !request.skip_reference;
}

// The records of a shot with no noise and no sweep bit, in which every random outcome is 0.
std::vector<bool> reference_sample(const Oplog& log, const std::stop_token& stop) {
  PlainTableau state(log.qubits);
  std::vector<bool> records;
  const auto apply = [&](uint32_t pauli) { pauli % 2 == 0 ? state.x(pauli / 2) : state.z(pauli / 2); };
  for (Walk walk(log.ops, stop); const Op* op = walk.next();) {
    const std::vector<uint32_t>& targets = op->targets;
    if (op->kind == Kind::pad) records.resize(records.size() + op->number);
    for (size_t k = 0; k < targets.size(); ++k) {
      heed(stop);
      const uint32_t target = targets[k];
      switch (op->kind) {
        case Kind::h: state.h(target); break;
        case Kind::s: state.s(target); break;
        case Kind::cx: state.cx(target, targets[++k]); break;
        case Kind::cz:
          state.h(targets[++k]);
          state.cx(target, targets[k]);
          state.h(targets[k]);
          break;
        case Kind::pauli: apply(target); break;
        case Kind::measure: records.push_back(state.measure(target)); break;
        case Kind::reset:
          if (state.measure(target)) state.x(target);
          break;
        case Kind::invert: records[records.size() - target].flip(); break;
        case Kind::feedback:
          ++k;
          if (records[records.size() - target]) apply(targets[k]);
          break;
        default: break;
      }
    }
  }
  return records;
}

// The candidates of one clock in one group.
class Candidates {
 public:
  struct Candidate {
    uint64_t shot = 0;  // In the group.
    uint64_t choice = 0;
  };

  Candidates(const PlainClocks& clocks, uint32_t clock, uint64_t seed, uint64_t group)
      : clock_(clocks.clocks[clock]), clock_number_(clock), seed_(seed), group_(group) {
    draw_next(0);
  }

  // Gives those of the clock's next site, one a call, and then nothing once.
  std::optional<Candidate> next_in_site() {
    if (position_ / kGroupShots > site_) {
      ++site_;
      return std::nullopt;
    }
    const Candidate candidate = {position_ % kGroupShots, choice_};
    draw_next(position_ + 1);
    return candidate;
  }

 private:
  void draw_next(uint64_t from) {
    const Uint128 block = noise_block(seed_, group_, clock_number_, number_++);
    position_ = from + clock_.gap(static_cast<uint64_t>(block));
    choice_ = static_cast<uint64_t>(block >> 65);
  }

  const PlainClock& clock_;
  uint32_t clock_number_;
  uint64_t seed_, group_;
  uint64_t number_ = 0, site_ = 0, position_ = 0, choice_ = 0;
};

// How each shot of one group differs from the reference sample. Bit k of every word belongs to shot k.
class Group {
 public:
  Group(const Oplog& log, const Request& request, const Totals& totals, const PlainClocks& clocks,
        uint64_t seed, uint64_t group)
      : log_(log),
        request_(request),
        clocks_(clocks),
        seed_(seed),
        group_(group),
        frame_(pauli_x(log.qubits)),
        records_(request.output == Output::measurements ? totals.records : totals.lookback + 1),
        observables_(log.observables) {
    for (uint32_t clock = 0; clock < clocks.clocks.size(); ++clock)
      streams_.emplace_back(clocks, clock, seed, group);
    for (uint32_t q = 0; q < log.qubits; ++q) z(q) = gauge();
  }

  // A word for each bit of a row, and perhaps more.
  std::vector<uint64_t> run(const std::stop_token& stop) {
    for (Walk walk(log_.ops, stop); const Op* op = walk.next();) apply(*op);
    if (request_.output == Output::measurements) return std::move(records_);
    detectors_.insert(detectors_.end(), observables_.begin(), observables_.end());
    return std::move(detectors_);
  }

 private:
  uint64_t& x(uint32_t qubit) { return frame_[pauli_x(qubit)]; }
  uint64_t& z(uint32_t qubit) { return frame_[pauli_z(qubit)]; }
  // A new record replaces one that nothing will read again.
  uint64_t& record(uint32_t lookback) { return records_[(recorded_ - lookback) % records_.size()]; }
  void add_record(uint64_t word) { records_[recorded_++ % records_.size()] = word; }
  uint64_t gauge() { return gauge_word(seed_, group_, gauges_++); }

  void apply(const Op& op) {
    switch (op.kind) {
      case Kind::pad:
        for (uint64_t k = 0; k < op.number; ++k) add_record(0);
        return;
      case Kind::noise: return apply_noise(op);
      case Kind::error:
      case Kind::otherwise: return apply_error(op);
      case Kind::detector: {
        uint64_t parity = 0;
        for (const uint32_t lookback : op.targets) parity ^= record(lookback);
        if (request_.output != Output::measurements) detectors_.push_back(parity);
        return;
      }
      case Kind::cx:
      case Kind::cz:
      case Kind::feedback:
      case Kind::sweep:
        for (size_t k = 0; k < op.targets.size(); k += 2)
          apply_pair(op.kind, op.targets[k], op.targets[k + 1]);
        return;
      default:
        for (const uint32_t target : op.targets) apply_single(op, target);
    }
  }

  void apply_single(const Op& op, uint32_t target) {
    switch (op.kind) {
      case Kind::h: std::swap(x(target), z(target)); break;
      case Kind::s: z(target) ^= x(target); break;
      case Kind::measure:
        add_record(x(target));
        z(target) = gauge();
        break;
      case Kind::reset:
        x(target) = 0;
        z(target) = gauge();
        break;
      case Kind::observe: observables_[op.number] ^= record(target); break;
      case Kind::observe_pauli: observables_[op.number] ^= frame_[target ^ 1]; break;
      default: break;
    }
  }

  void apply_pair(Kind kind, uint32_t first, uint32_t second) {
    if (kind == Kind::cx) {
      x(second) ^= x(first);
      z(first) ^= z(second);
    } else if (kind == Kind::cz) {
      z(second) ^= x(first);
      z(first) ^= x(second);
    } else if (kind == Kind::feedback) {
      frame_[second] ^= record(first);
    } else if (std::ranges::binary_search(request_.sweep, first)) {
      frame_[second] = ~frame_[second];
    }
  }

  // Calls happen(the shot's bit, flips) for each outcome at the channel's next site.
  void draw_site(uint64_t channel, const auto& happen) {
    const uint32_t clock = clocks_.of_channel[channel];
    while (const auto candidate = streams_[clock].next_in_site()) {
      if (const Outcome* outcome = clocks_.clocks[clock].outcome(log_.channels[channel], candidate->choice))
        happen(uint64_t{1} << candidate->shot, outcome->flips);
    }
  }

  void apply_noise(const Op& op) {
    const Channel& channel = log_.channels[op.number];
    for (size_t site = 0; site < op.targets.size(); site += channel.site_targets()) {
      draw_site(op.number, [&](uint64_t shot, uint32_t flips) {
        for (uint32_t k = 0; k < channel.qubits; ++k, flips >>= 2) {
          if ((flips & 1) != 0) x(op.targets[site + k]) ^= shot;
          if ((flips & 2) != 0) z(op.targets[site + k]) ^= shot;
        }
        if (flips != 0) record(op.targets[site + channel.qubits]) ^= shot;
      });
    }
  }

  void apply_error(const Op& op) {
    uint64_t hit = 0;
    draw_site(op.number, [&](uint64_t shot, uint32_t /*flips*/) { hit |= shot; });
    if (op.kind == Kind::error) flag_ = 0;
    for (const uint32_t pauli : op.targets) frame_[pauli] ^= hit & ~flag_;
    flag_ |= hit;
  }

  const Oplog& log_;
  const Request& request_;
  const PlainClocks& clocks_;
  uint64_t seed_, group_;
  std::vector<Candidates> streams_;
  std::vector<uint64_t> frame_, records_, detectors_, observables_;
  uint64_t flag_ = 0, recorded_ = 0, gauges_ = 0;
};

}  // namespace

ReplayCost replay_cost(const Oplog& log, const Request& request) {
  constexpr double kStepWork = 2, kDrawWork = 24;
  const auto real = [](uint64_t count) { return static_cast<double>(count); };
  const Totals totals = validate(log);
  const Shape shape = shape_of(log, totals, request);
  const PlainClocks clocks(log.channels);

  // A seed may give more candidates than the mean, but no search finds one that gives twice as many and 64.
  double draws = real(log.qubits + totals.collapses + kGroupShots * clocks.clocks.size());
  for (size_t k = 0; k < log.channels.size(); ++k)
    draws +=
        2 * real(kGroupShots * totals.sites[k]) * real(clocks.clocks[clocks.of_channel[k]].rate()) * 0x1p-32;
  const double group_work = kStepWork * real(totals.steps + log.observables) + kDrawWork * draws;
  const uint64_t words = pauli_x(log.qubits) + totals.lookback + log.observables + 3 * shape.bits();

  ReplayCost cost = {
      .setup_work = kDrawWork * real(kMaxOutcomes * log.channels.size()),
      .block_work = real(shape.block_shots()) * (group_work / kGroupShots + real(shape.bits()) / 4),
      .setup_bytes = real(2 * sizeof(uint32_t) * log.channels.size()),
      .block_bytes = real(sizeof(uint64_t) * words + shape.block_shots() * shape.row_bytes())};
  if (needs_reference(request)) {
    const double rows = 2.0 * log.qubits, row_words = log.qubits / 64.0 + 1;
    cost.setup_work += real(totals.steps) * (rows + 1) + real(totals.collapses) * rows * row_words;
    cost.setup_bytes += rows * (16 * row_words + 96) + real(totals.records) / 4;
  }
  return cost;
}

Replay::Replay(const Oplog& log, Request request, std::stop_token stop)
    : log_(log),
      request_(std::move(request)),
      stop_(std::move(stop)),
      totals_(validate(log)),
      shape_(shape_of(log, totals_, request_)),
      clocks_(log.channels),
      reference_(needs_reference(request_) ? reference_sample(log, stop_)
                                           : std::vector<bool>(shape_.bits())) {}

std::vector<std::byte> Replay::rows(const Batch& batch) const {
  const uint64_t bits = shape_.bits(), row_bytes = shape_.row_bytes();
  std::vector<std::byte> rows(batch.count * row_bytes);
  for (uint64_t number = 0; number < batch.blocks(kGroupShots); ++number) {
    heed(stop_);
    const Batch shots = batch.block(kGroupShots, number);
    const std::vector<uint64_t> words =
        Group(log_, request_, totals_, clocks_, batch.seed, shots.first / kGroupShots).run(stop_);
    for (uint64_t k = 0; k < bits; ++k) {
      for (uint64_t ones = reference_[k] ? ~words[k] : words[k]; ones != 0; ones &= ones - 1) {
        const uint64_t shot = shots.first / kGroupShots * kGroupShots + std::countr_zero(ones);
        if (shot >= shots.first && shot < shots.end())
          rows[(shot - batch.first) * row_bytes + k / 8] |= std::byte{1} << (k % 8);
      }
    }
  }
  return rows;
}

}  // namespace ketseal::frames
