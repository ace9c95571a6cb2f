#include "oplog/frames/random_oplog.h"

#include <algorithm>
#include <array>
#include <random>

namespace ketseal::frames {
namespace {

constexpr uint32_t kChannels = 6, kSweepBits = 4, kDeepest = 3;

// Draws straight from the engine, because the standard's distributions differ between libraries.
class Generator {
 public:
  Generator(uint64_t seed, const RandomOptions& options)
      : options_(options), random_(seed), log_{options.qubits, 1 + below(3)} {}

  Oplog generate() {
    for (uint32_t k = 0; k < kChannels; ++k) log_.channels.push_back(channel());
    add(Kind::measure, some(&Generator::qubit));
    while (log_.ops.size() < options_.ops) add_any(0);
    return std::move(log_);
  }

 private:
  using Draw = uint32_t (Generator::*)();

  uint32_t below(uint64_t count) { return static_cast<uint32_t>(random_() % count); }
  uint32_t qubit() { return below(log_.qubits); }
  uint32_t pauli() { return below(pauli_x(log_.qubits)); }
  uint32_t sweep_bit() { return below(kSweepBits); }
  uint32_t lookback() { return 1 + below(below(4) == 0 ? records_ : std::min<uint64_t>(records_, 6)); }

  Channel channel() {
    Channel channel{below(3)};
    channel.record = channel.qubits == 0 || (channel.qubits == 1 && below(2) == 0);
    constexpr std::array<unsigned, 10> kHalvings = {0, 0, 1, 3, 4, 4, 6, 7, 10, 40};
    uint64_t left = kCertain >> kHalvings.at(below(kHalvings.size()));
    if (below(2) == 0) left -= random_() % (left / 2);
    for (uint32_t outcomes = below(kMaxOutcomes + 1); outcomes > 0; --outcomes) {
      // Some are far less likely than their neighbours.
      const uint64_t weight = outcomes == 1 ? left : (left / outcomes >> (below(3) == 0 ? 5 : 0));
      channel.outcomes.push_back({below(1U << (channel.qubits + channel.site_targets())), weight});
      left -= weight;
    }
    return channel;
  }

  // One or more targets, or pairs of them.
  std::vector<uint32_t> some(Draw first, Draw second = nullptr) {
    std::vector<uint32_t> targets;
    for (uint32_t count = 1 + below(below(4) == 0 ? log_.qubits : 3); count > 0; --count) {
      const uint32_t one = (this->*first)();
      targets.push_back(one);
      if (second == nullptr) continue;
      const uint32_t other = (this->*second)();
      targets.push_back(first == second && other == one ? (one + 1) % log_.qubits : other);
    }
    return targets;
  }

  void add(Kind kind, std::vector<uint32_t> targets = {}, uint64_t number = 0) {
    if (kind == Kind::measure) records_ += targets.size();
    if (kind == Kind::pad) records_ += number;
    log_.ops.push_back({kind, std::move(targets), number});
  }

  void add_numbered(Kind kind, std::vector<uint32_t> targets, uint32_t numbers) {
    add(kind, std::move(targets), below(numbers));
  }

  void add_noise() {
    const uint32_t number = below(kChannels);
    const Channel& channel = log_.channels[number];
    const Draw last = channel.record ? &Generator::lookback : &Generator::qubit;
    add(Kind::noise, channel.site_targets() == 1 ? some(last) : some(&Generator::qubit, last), number);
  }

  // In a linear op-log the qubits come back to the Z basis, with the noise that they met on the way.
  void add_gates() {
    std::vector<Op> gates;
    for (uint32_t count = 1 + below(4); count > 0; --count) {
      const auto kind = static_cast<Kind>(below(4));
      add(kind, some(&Generator::qubit, kind >= Kind::cx ? &Generator::qubit : nullptr));
      gates.push_back(log_.ops.back());
      if (below(2) == 0) add_noise();
    }
    for (; options_.linear && !gates.empty(); gates.pop_back()) {
      const Op& gate = gates.back();
      const ptrdiff_t width = gate.kind >= Kind::cx ? 2 : 1;
      std::vector<uint32_t> backwards;
      for (auto end = gate.targets.end(); end != gate.targets.begin(); end -= width)
        backwards.insert(backwards.end(), end - width, end);
      add(gate.kind, std::move(backwards));
    }
  }

  void add_repeat(uint32_t depth) {
    add(Kind::repeat, {}, 1 + below(5));
    for (uint32_t count = below(8); count > 0; --count) add_any(depth + 1);
    add(Kind::end);
  }

  void add_any(uint32_t depth) {
    switch (below(22)) {
      case 0:
      case 1:
      case 2: return add(Kind::measure, some(&Generator::qubit));
      case 3: return add(Kind::reset, some(&Generator::qubit));
      case 4: return add(Kind::pauli, some(&Generator::pauli));
      case 5: return add(Kind::pad, {}, below(4));
      case 6: return add(Kind::invert, some(&Generator::lookback));
      case 7: return add_noise();
      case 8: return add_numbered(Kind::error, some(&Generator::pauli), kChannels);
      case 9:
        return add_numbered(options_.linear ? Kind::error : Kind::otherwise, some(&Generator::pauli),
                            kChannels);
      case 10: return add(Kind::feedback, some(&Generator::lookback, &Generator::pauli));
      case 11: return add(Kind::sweep, some(&Generator::sweep_bit, &Generator::pauli));
      case 12:
      case 13:
      case 14: return add(Kind::detector, some(&Generator::lookback));
      case 15: return add_numbered(Kind::observe, some(&Generator::lookback), log_.observables);
      case 16:
        return add_numbered(Kind::observe_pauli, {pauli() | (options_.linear ? 1 : 0)}, log_.observables);
      case 17: return depth < kDeepest ? add_repeat(depth) : add(Kind::detector);
      default: return add_gates();
    }
  }

  RandomOptions options_;
  std::mt19937_64 random_;
  Oplog log_;
  uint64_t records_ = 0;  // No more than a shot has at this op.
};

}  // namespace

Oplog random_oplog(uint64_t seed, const RandomOptions& options) {
  return Generator(seed, options).generate();
}

}  // namespace ketseal::frames
