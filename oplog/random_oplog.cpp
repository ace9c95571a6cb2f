#include "oplog/random_oplog.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "oplog/limits.h"
#include "oplog/short_entries.h"

namespace ketseal {
namespace {

constexpr uint32_t kRegisterBits = 5;
constexpr BitRange kCounter{kRegisterBits, 2};

// Draws straight from the engine, because the standard's distributions differ between libraries.
class Generator {
 public:
  Generator(const RandomOplogShape& shape, uint64_t seed)
      : shape_(shape),
        random_(seed),
        log_{plain_header(shape.qubits, shape.width)},
        one_(log_.header.one()) {}

  Oplog generate() {
    const uint32_t style = below(3);
    grain_ = style == 0 ? 0 : style == 1 || shape_.width == 64 ? 1 : int64_t{1} << kShortZeros;
    // Floats serve short entries only on small parts, so the state shrinks to about their edge.
    if (grain_ > 1 && !shape_.wild)
      log_.ops.emplace_back(table(1.0 / (1U << (8 - std::min(shape_.qubits / 2, 7U) + below(4)))));
    // Some qubits start late or never, as zero regions take paths of their own.
    for (const Qubit qubit : shuffled_qubits()) {
      if (below(5) != 0) log_.ops.emplace_back(Gate{.targets = {qubit}, .entries = unitary(2)});
    }
    if (shape_.dynamic && shape_.qubits > 0) add_classical_header();
    while (log_.ops.size() < shape_.ops) add_any();
    return std::move(log_);
  }

 private:
  uint32_t below(uint64_t count) { return static_cast<uint32_t>(random_() % count); }
  double within(double size) { return size * (static_cast<double>(random_() >> 11) * 0x1p-52 - 1); }

  std::vector<Qubit> shuffled_qubits() {
    std::vector<Qubit> qubits(shape_.qubits);
    std::iota(qubits.begin(), qubits.end(), 0);
    for (size_t k = 1; k < qubits.size(); ++k) std::swap(qubits[k], qubits[below(k + 1)]);
    return qubits;
  }

  // A double has too few bits for width 64, so the low ones are drawn.
  int64_t part(double value) {
    int64_t fixed = std::llround(value * static_cast<double>(one_));
    if (shape_.width == 64) fixed += below(1024);
    return grain_ == 0 ? fixed : (fixed & -grain_) | grain_;
  }

  std::array<double, 2> direction() {
    const double t = within(1), sign = below(2) == 0 ? 1 : -1;
    return {sign * (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)};
  }

  // Phases and plane rotations, multiplied up.
  std::vector<Fixed> unitary(size_t side) {
    std::vector<std::array<double, 2>> matrix(side * side);
    for (size_t k = 0; k < side; ++k) matrix[k * side + k] = direction();
    for (size_t turn = 0; turn < 2 * (side - 1); ++turn) {
      const auto [c, s] = direction();
      const auto [x, y] = direction();
      for (size_t column = 0; column < side; ++column) {
        auto &a = matrix[turn % side * side + column], &b = matrix[(turn + 1) % side * side + column];
        const std::array turned = {x * a[0] - y * a[1], x * a[1] + y * a[0]};
        a = {c * turned[0] - s * b[0], c * turned[1] - s * b[1]};
        b = {s * turned[0] + c * b[0], s * turned[1] + c * b[1]};
      }
    }
    std::vector<Fixed> entries;
    for (const auto& [re, im] : matrix) entries.push_back({part(re), part(im)});
    return entries;
  }

  std::vector<Fixed> move(size_t side) {
    const std::array<Fixed, 4> units = {{{one_, 0}, {0, one_}, {-one_, 0}, {0, -one_}}};
    const size_t offset = below(side);
    std::vector<Fixed> entries(side * side);
    for (size_t row = 0; row < side; ++row) entries[row * side + (row + offset) % side] = units.at(below(4));
    return entries;
  }

  // Halves, so that every odd part makes a tie.
  std::vector<Fixed> ties(size_t side) {
    const int64_t half = one_ / 2;
    if (side == 1) return {{one_ - half / 8, below(2) == 0 ? half : -half}};
    if (side == 2) return {{half, half}, {half, -half}, {half, -half}, {half, half}};
    std::vector<Fixed> entries;
    for (unsigned k = 0; k < 16; ++k)
      entries.push_back({std::popcount(k / 4 & k) % 2 == 0 ? half : -half, 0});
    return entries;
  }

  std::vector<Fixed> real_rotation(double scale) {
    const auto [c, s] = direction();
    return {{part(scale * c), 0}, {part(-scale * s), 0}, {part(scale * s), 0}, {part(scale * c), 0}};
  }

  std::vector<Fixed> matrix(uint32_t kind, size_t side) {
    if (kind == 0) return move(side);
    if (kind == 1 && grain_ <= 1) return ties(side);
    if (kind == 2 && side == 2) return {{}, {one_, 0}, {one_, 0}, {}};
    if (kind == 3 && side == 2) return real_rotation(1);
    return unitary(side);
  }

  void add_gate() {
    std::vector<Qubit> free = shuffled_qubits();
    const auto take = [&](std::initializer_list<size_t> choices) {
      const size_t count = std::min(choices.begin()[below(choices.size())], free.size());
      std::vector<Qubit> taken(free.end() - static_cast<ptrdiff_t>(count), free.end());
      free.resize(free.size() - count);
      return taken;
    };
    Gate gate{.targets = take({0, 1, 1, 1, 2}),
              .controls = take({0, 0, 0, 1, 1, 3}),
              .selectors = take({0, 0, 0, 0, 1, 1, 2, 4, limits::kSelectors})};
    const uint32_t kind = below(6);
    for (size_t k = 0; k < gate.matrices(); ++k) {
      for (const Fixed& entry : matrix(kind, gate.side())) gate.entries.push_back(entry);
    }
    if (shape_.wild && below(8) == 0) {
      const int64_t highest = one_ - 1 + one_;
      const std::array extremes = {highest, -highest - 1, -highest, one_ + 1, int64_t{-1}};
      Fixed& entry = gate.entries[below(gate.entries.size())];
      (below(2) == 0 ? entry.re : entry.im) = extremes.at(below(extremes.size()));
    }
    log_.ops.emplace_back(std::move(gate));
  }

  Gate table(double scale) {
    Gate gate{.selectors = shuffled_qubits()};
    gate.selectors.resize(std::min<size_t>(gate.selectors.size(), below(5)));
    while (gate.entries.size() < gate.matrices()) {
      const auto [re, im] = direction();
      gate.entries.push_back({part(scale * re), part(scale * im)});
    }
    return gate;
  }

  // A rotation or a table that pays in advance for the gains of a layer of shears, as the compiler writes
  // them.
  void add_shears() {
    std::vector<Qubit> qubits = shuffled_qubits();
    qubits.resize(std::min<size_t>(qubits.size(), 1 + below(6)));
    if (below(2) == 0) std::sort(qubits.begin(), qubits.end());
    const size_t payer = log_.ops.size();
    log_.ops.emplace_back();
    double scale = 1;
    for (const Qubit qubit : qubits) {
      const bool exact = below(4) == 0;
      const double t = exact ? 1 : within(1);
      const Fixed plus{exact ? one_ : part(t), 0}, minus{exact ? -one_ : part(-t), 0}, unit{one_, 0};
      log_.ops.emplace_back(Gate{.targets = {qubit},
                                 .entries = below(2) == 0 ? std::vector{unit, plus, minus, unit}
                                                          : std::vector{plus, unit, unit, minus}});
      scale /= std::sqrt(1 + t * t);
    }
    const bool underpay = shape_.wild && below(4) == 0;
    if (underpay) scale = 1;
    log_.ops[payer] = below(2) == 0 ? Gate{.targets = {below(shape_.qubits)}, .entries = real_rotation(scale)}
                                    : table(scale);
  }

  // Flips in a row, each controlled by the target before it.
  void add_ladder() {
    const std::vector<Qubit> qubits = shuffled_qubits();
    for (size_t k = 1; k < qubits.size(); ++k) {
      log_.ops.emplace_back(
          Gate{.targets = {qubits[k]}, .controls = {qubits[k - 1]}, .entries = matrix(2, 2)});
    }
  }

  void add_classical_header() {
    log_.header.registers = {{"a", 2}, {"b", kRegisterBits - 2}};
    log_.header.scratch_bits = kCounter.count;
    log_.header.readout = {{below(shape_.qubits), 1}, {below(shape_.qubits), 4}};
  }

  void add_collapse() {
    if (below(3) == 0) {
      log_.ops.emplace_back(Reset{below(shape_.qubits)});
    } else {
      log_.ops.emplace_back(Measure{below(shape_.qubits), below(kRegisterBits)});
    }
  }

  void add_branch() {
    log_.ops.emplace_back(If{{BitRange{below(4), 2}, int64_t{below(4)}, Operator::ltu}});
    add_gate();
    add_collapse();
    if (below(2) == 0) {
      log_.ops.emplace_back(Else{});
      add_gate();
    }
    log_.ops.emplace_back(End{});
  }

  // Repeats until a measurement gives 0, three times at the most.
  void add_loop() {
    log_.ops.emplace_back(Set{kCounter, {int64_t{0}}});
    log_.ops.emplace_back(Loop{3});
    add_gate();
    log_.ops.emplace_back(Measure{below(shape_.qubits), 0});
    log_.ops.emplace_back(Set{kCounter, {kCounter, int64_t{1}, Operator::add}});
    log_.ops.emplace_back(If{{kCounter, int64_t{3}, Operator::ltu, BitRange{0, 1}, Operator::bit_and}});
    log_.ops.insert(log_.ops.end(), {Else{}, Break{}, End{}, End{}});
  }

  void add_any() {
    const uint32_t choice = shape_.qubits == 0 ? 0 : below(shape_.dynamic ? 12 : 8);
    if (choice < 6) return add_gate();
    if (choice == 6 && below(2) == 0) return add_ladder();
    if (choice < 8) return add_shears();
    if (choice < 10) return add_collapse();
    return choice == 10 ? add_branch() : add_loop();
  }

  RandomOplogShape shape_;
  std::mt19937_64 random_;
  Oplog log_;
  int64_t one_;
  int64_t grain_ =
      0;  // If set, entries are odd multiples of it, as the compiler writes them for fast kernels.
};

}  // namespace

Oplog random_oplog(const RandomOplogShape& shape, uint64_t seed) {
  return Generator(shape, seed).generate();
}

}  // namespace ketseal
