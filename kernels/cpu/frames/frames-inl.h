// Shots as Pauli frames, carried through the ops. Included once for each instruction set.
#if defined(KETSEAL_CPU_FRAMES_FRAMES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_FRAMES_FRAMES_INL_H
#undef KETSEAL_CPU_FRAMES_FRAMES_INL_H
#else
#define KETSEAL_CPU_FRAMES_FRAMES_INL_H
#endif

#include "kernels/cpu/frames/candidates-inl.h"
#include "kernels/cpu/frames/rows-inl.h"
#include "oplog/frames/walk.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// The gauge words of kFrameGroups groups, in order.
class Gauges {
 public:
  Gauges(uint64_t seed, uint64_t first_group) : seed_(seed), first_group_(first_group) {}

  HWY_INLINE const Column& next() {
    if (next_ >= end_) draw();
    return words_[next_++ % words_.size()];
  }
  void skip(uint64_t count) { next_ += count; }

 private:
  HWY_NOINLINE void draw() {
    const uint64_t first = next_ / words_.size() * kPhiloxVectors;
    for (size_t lane = 0; lane < kFrameGroups; lane += kLanes) {
      const Words groups = hn::Iota(kWords, 0) + all(first_group_ + lane);
      std::array<Quad, kPhiloxVectors> blocks;
      HWY_UNROLL(4)
      for (size_t k = 0; k < kPhiloxVectors; ++k)
        blocks[k] = counter_of(groups, all(first + k), Purpose::gauge);
      philox(blocks, seed_);
      HWY_UNROLL(4)
      for (size_t k = 0; k < kPhiloxVectors; ++k) {
        words_[2 * k].store(lane, joined(blocks[k].a, blocks[k].b));
        words_[2 * k + 1].store(lane, joined(blocks[k].c, blocks[k].d));
      }
    }
    end_ = 2 * first + words_.size();
  }

  std::array<Column, 2 * kPhiloxVectors> words_;
  uint64_t seed_, first_group_, next_ = 0, end_ = 0;
};

// The candidates of one clock in kFrameGroups groups.
class ClockWalk {
 public:
  void start(const FastClock& clock, const Batch& shots) {
    first_ = shots.first % kFrameShots / frames::kGroupShots;
    end_ = first_ + shots.blocks(frames::kGroupShots);
    passed_ = 0;
    for (size_t group = first_; group < end_; ++group) {
      groups_[group].candidates.start(clock, shots.seed, shots.first / frames::kGroupShots + group - first_);
      groups_[group].count = groups_[group].candidates.draw();
      groups_[group].next = 0;
    }
  }

  // Calls apply(site from here, group, shot in it, choice) for the candidates of the next sites.
  template <class Apply>
  HWY_INLINE void pass(uint64_t sites, const Apply& apply) {
    const uint64_t start = passed_, positions = sites * frames::kGroupShots;
    passed_ += positions;
    for (size_t number = first_; number < end_; ++number) {
      Group& group = groups_[number];
      size_t next = group.next;
      for (uint64_t at = 0; (at = group.candidates.position(next) - start) < positions;) {
        apply(at / frames::kGroupShots, number, at % frames::kGroupShots, group.candidates.choice(next));
        if (HWY_LIKELY(++next < group.count)) continue;
        group.count = group.candidates.draw();
        next = 0;
      }
      group.next = next;
    }
  }

 private:
  struct Group {
    Candidates<64> candidates;
    size_t count = 0, next = 0;
  };

  std::array<Group, kFrameGroups> groups_;
  size_t first_ = 0, end_ = 0;
  uint64_t passed_ = 0;
};

// What frames keep from one set of groups to the next, only to spare its allocation.
struct FrameMemory {
  explicit FrameMemory(const FrameProgram& program)
      : frame(frames::pauli_x(program.log.qubits)),
        records(std::bit_ceil(std::max(program.totals.lookback, 1U))),
        observables(program.shape.observables),
        clocks(program.clocks.size()) {}

  std::vector<Column> frame, records, observables;
  std::vector<ClockWalk> clocks;
};

class Frames {
 public:
  // The shots lie between two multiples of kFrameShots.
  Frames(const FrameProgram& program, FrameMemory& memory, const Batch& shots, std::byte* rows)
      : writer_(program, shots, rows),
        gauges_(shots.seed, shots.first / kFrameShots * kFrameGroups),
        program_(program),
        memory_(memory) {
    for (const FastClock& clock : program.clocks) memory.clocks[clock.number].start(clock, shots);
    for (uint32_t qubit = 0; qubit < program.log.qubits; ++qubit) reset(qubit);
    std::ranges::fill(memory.observables, Column{});
  }

  void run(const std::stop_token& stop) {
    for (frames::Walk walk(program_.log.ops, stop); const frames::Op* op = walk.next();) apply(*op);
    const uint64_t held = std::min<uint64_t>(program_.shape.measurements, memory_.records.size());
    for (uint64_t lookback = held; lookback > 0; --lookback) writer_.put(record(lookback));
    for (const Column& observable : memory_.observables) writer_.put(observable);
    writer_.finish();
  }

 private:
  using Kind = frames::Kind;

  HWY_INLINE Column& pauli(size_t pauli) const { return memory_.frame[pauli]; }
  HWY_INLINE Column& x(size_t qubit) const { return pauli(2 * qubit); }
  HWY_INLINE Column& z(size_t qubit) const { return pauli(2 * qubit + 1); }
  HWY_INLINE Column& record(uint64_t lookback) const {
    return memory_.records[(recorded_ - lookback) & (memory_.records.size() - 1)];
  }

  // The record that it replaces can change no more.
  HWY_INLINE void add_record(const Column& value) {
    if (program_.shape.measurements > 0 && recorded_ >= memory_.records.size()) writer_.put(record(0));
    record(0).set(value);
    ++recorded_;
  }

  HWY_INLINE void reset(uint32_t qubit) {
    x(qubit).set({});
    z(qubit).set(gauges_.next());
  }

  HWY_INLINE void apply(const frames::Op& op) {
    const std::span<const uint32_t> targets = op.targets;
    switch (op.kind) {
      case Kind::h:
      case Kind::s:
      case Kind::cx:
      case Kind::cz: return apply_gates(op.kind, targets, memory_.frame.data());
      case Kind::measure: return measure(op);
      case Kind::reset:
        for (const uint32_t qubit : targets) reset(qubit);
        return;
      case Kind::pad:
        for (uint64_t k = 0; k < op.number; ++k) add_record({});
        return;
      case Kind::noise: return apply_noise(op);
      case Kind::error:
      case Kind::otherwise: return apply_error(op);
      case Kind::feedback:
        for (size_t k = 0; k < targets.size(); k += 2) pauli(targets[k + 1]) ^= record(targets[k]);
        return;
      case Kind::sweep: return sweep(targets);
      case Kind::detector: return detect(targets);
      case Kind::observe:
      case Kind::observe_pauli:
        if (program_.shape.observables == 0) return;
        for (const uint32_t target : targets)
          memory_.observables[op.number] ^= op.kind == Kind::observe ? record(target) : pauli(target ^ 1);
        return;
      default: return;
    }
  }

  static HWY_INLINE void apply_gates(Kind kind, std::span<const uint32_t> targets, Column* frame) {
    if (kind == Kind::h) {
      for (const size_t qubit : targets) {
        Column old;
        old.set(frame[2 * qubit]);
        frame[2 * qubit].set(frame[2 * qubit + 1]);
        frame[2 * qubit + 1].set(old);
      }
    } else if (kind == Kind::s) {
      for (const size_t qubit : targets) frame[2 * qubit + 1] ^= frame[2 * qubit];
    } else {
      // CZ is CX with the second qubit's X and Z exchanged.
      const size_t exchanged = kind == Kind::cz ? 1 : 0;
      for (size_t k = 0; k < targets.size(); k += 2) {
        const size_t first = size_t{2} * targets[k], second = size_t{2} * targets[k + 1] + exchanged;
        frame[second] ^= frame[first];
        frame[first + 1] ^= frame[second ^ 1];
      }
    }
  }

  void measure(const frames::Op& op) {
    for (const uint32_t qubit : op.targets) add_record(x(qubit));
    if (program_.lost_gauge[&op - program_.log.ops.data()]) return gauges_.skip(op.targets.size());
    for (const uint32_t qubit : op.targets) z(qubit).set(gauges_.next());
  }

  void sweep(std::span<const uint32_t> targets) const {
    for (size_t k = 0; k < targets.size(); k += 2) {
      if (!std::ranges::binary_search(program_.request.sweep, targets[k])) continue;
      for (uint64_t& word : pauli(targets[k + 1]).words) word = ~word;
    }
  }

  HWY_INLINE void detect(std::span<const uint32_t> lookbacks) {
    if (program_.shape.detectors == 0) return;
    Column parity;
    parity.set({});
    for (const uint32_t lookback : lookbacks) parity ^= record(lookback);
    writer_.put(parity);
  }

  template <size_t kQubits, size_t kRecords>
  void apply_sites(const frames::Op& op) {
    const Picker& picker = program_.pickers[op.number];
    const uint32_t* targets = op.targets.data();
    Column* frame = memory_.frame.data();
    const auto apply = [&](size_t site, size_t group, uint64_t shot, uint64_t choice) HWY_ATTR {
      const uint64_t flips = picker.flips[picker.outcome(choice)];
      const uint32_t* own = targets + site * (kQubits + kRecords);
      HWY_UNROLL(4)
      for (size_t k = 0; k != 2 * kQubits; ++k)
        frame[size_t{2} * own[k / 2] + k % 2].words[group] ^= (flips >> k & 1) << shot;
      if constexpr (kRecords > 0) record(own[kQubits]).words[group] ^= (flips >> 2 * kQubits & 1) << shot;
    };
    memory_.clocks[picker.clock].pass(op.targets.size() / (kQubits + kRecords), apply);
  }

  void apply_noise(const frames::Op& op) {
    const frames::Channel& channel = program_.log.channels[op.number];
    if (channel.record) return channel.qubits == 0 ? apply_sites<0, 1>(op) : apply_sites<1, 1>(op);
    return channel.qubits == 1 ? apply_sites<1, 0>(op) : apply_sites<2, 0>(op);
  }

  void apply_error(const frames::Op& op) {
    const Picker& picker = program_.pickers[op.number];
    if (op.kind == Kind::error) flag_.set({});
    const auto apply = [&](size_t /*site*/, size_t group, uint64_t shot, uint64_t choice) HWY_ATTR {
      const uint64_t hit =
          (uint64_t{picker.flips[picker.outcome(choice)] != 0} << shot) & ~flag_.words[group];
      flag_.words[group] |= hit;
      for (const uint32_t target : op.targets) pauli(target).words[group] ^= hit;
    };
    memory_.clocks[picker.clock].pass(1, apply);
  }

  RowWriter writer_;
  Gauges gauges_;
  Column flag_ = {};
  const FrameProgram& program_;
  FrameMemory& memory_;
  uint64_t recorded_ = 0;
};

inline void by_frames(const FrameProgram& program, const Batch& batch, std::byte* rows,
                      const std::stop_token& stop) {
  FrameMemory memory(program);
  for (uint64_t number = 0; number < batch.blocks(kFrameShots); ++number) {
    const Batch shots = batch.block(kFrameShots, number);
    Frames(program, memory, shots, rows + (shots.first - batch.first) * program.shape.row_bytes()).run(stop);
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
