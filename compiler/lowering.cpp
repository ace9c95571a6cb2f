#include "compiler/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {
namespace {

// A diagonal gate on more qubits keeps its controls, and is not merged.
constexpr size_t kTermQubits = 3;
constexpr std::array<Complex, 4> kFlip = {0, 1, 1, 0};
constexpr std::array<Complex, 16> kSwap = {1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1};

Op set_to_zero(uint32_t bit) {
  return Set{{bit, 1}, {int64_t{0}}};
}

}  // namespace

bool is_swap(std::span<const Complex> matrix) {
  return std::ranges::equal(matrix, kSwap);
}

bool is_flip(std::span<const Complex> matrix) {
  return std::ranges::equal(matrix, kFlip);
}

Lowering::Lowering(uint32_t qubits, const Strategy& strategy)
    : strategy_(strategy), wire_of_(qubits), live_(qubits) {
  std::iota(wire_of_.begin(), wire_of_.end(), 0);
}

void Lowering::add(Unitary gate) {
  if (strategy_.fuse) add_error(snap(gate.matrix, strategy_.snap_reach));
  if (strategy_.fuse && !in_block() && gate.controls.empty() && is_swap(gate.matrix)) {
    return std::swap(wire_of_[gate.targets[0]], wire_of_[gate.targets[1]]);
  }
  for (Qubit& qubit : gate.targets) qubit = wire_of_[qubit];
  for (Qubit& qubit : gate.controls) qubit = wire_of_[qubit];
  if (strategy_.fuse) {
    if (std::ranges::any_of(gate.controls, [this](Qubit wire) { return known_zero(wire); })) return;
    if (is_diagonal(gate.matrix, bit(gate.targets.size()))) return add_diagonal(gate);
    if (strategy_.large_state && gate.targets.size() == 1 && gate.controls.size() < kTermQubits &&
        gate.matrix[0] == 0.0 && gate.matrix[3] == 0.0) {
      add_piece(
          {.targets = gate.targets, .controls = gate.controls, .entries = {kFlip.begin(), kFlip.end()}});
      gate.matrix = {gate.matrix[1], 0, 0, gate.matrix[2]};
      return add_diagonal(gate);
    }
    if (strategy_.large_state && gate.targets.size() == 1 && gate.controls.empty()) {
      return add_one_qubit(gate.targets[0],
                           {2, {gate.matrix[0], gate.matrix[1], gate.matrix[2], gate.matrix[3]}});
    }
  }
  add_piece({.targets = std::move(gate.targets),
             .controls = std::move(gate.controls),
             .entries = std::move(gate.matrix),
             .line = gate.line});
}

void Lowering::add_diagonal(const Unitary& gate) {
  const size_t side = bit(gate.targets.size());
  std::vector<Complex> phases;
  for (size_t k = 0; k < side; ++k) phases.push_back(gate.matrix[k * (side + 1)]);
  if (gate.targets.size() + gate.controls.size() > kTermQubits) {
    return add_piece({.controls = gate.controls, .selectors = gate.targets, .entries = phases});
  }
  std::vector<Qubit> wires = gate.targets;
  wires.insert(wires.end(), gate.controls.begin(), gate.controls.end());
  phases.insert(phases.begin(), bit(wires.size()) - side, 1);
  add_term(wires, phases);
}

// The phase of index 0 goes to the segment, and wires that are still 0 or make no difference drop out.
void Lowering::add_term(std::span<const Qubit> wires, std::span<const Complex> phases) {
  std::array<Complex, bit(kTermQubits)> relative{1};
  for (size_t k = 1; k < phases.size(); ++k) relative.at(k) = times(phases[k], std::conj(phases[0]));
  // Dividing by a phase is multiplying by its conjugate, as far as its size is 1.
  if (phases[0] != 1.0) add_error(std::abs(squared_size(phases[0]) - 1) + product_error(1));
  add_error(snap(relative, strategy_.snap_reach));
  multiply_phase(phases[0]);

  Piece term{.kind = Piece::Kind::term};
  uint64_t kept = 0;
  for (size_t k = 0; k < wires.size(); ++k) {
    bool matters = false;
    for (size_t at = 0; at < phases.size(); ++at)
      matters = matters || relative.at(at) != relative.at(at ^ bit(k));
    if (!matters || known_zero(wires[k])) continue;
    kept |= bit(k);
    term.selectors.push_back(wires[k]);
  }
  for (size_t at = 0; at < bit(term.selectors.size()); ++at)
    term.entries.push_back(relative.at(deposit(at, kept)));
  if (std::ranges::any_of(term.entries, [](Complex phase) { return phase != 1.0; }))
    add_piece(std::move(term));
}

void Lowering::add_one_qubit(Qubit wire, const SmallMatrix& matrix) {
  if (std::ranges::count(matrix.entries(), Complex()) > 0) {
    return add_piece({.targets = {wire}, .entries = {matrix.entries().begin(), matrix.entries().end()}});
  }
  const EulerForm form = euler_form(matrix);
  add_error(form.error);
  multiply_phase(form.phase);
  add_term({&wire, 1}, std::array{Complex(1), form.before});
  add_piece({.kind = Piece::Kind::rotation,
             .targets = {wire},
             .entries = {form.rotation.entries().begin(), form.rotation.entries().end()}});
  add_term({&wire, 1}, std::array{Complex(1), form.after});
}

void Lowering::add_piece(Piece piece) {
  for (const auto* wires : {&piece.targets, &piece.controls, &piece.selectors}) {
    for (const Qubit wire : *wires) live_[wire] = true;
  }
  segment_.pieces.push_back(std::move(piece));
}

void Lowering::multiply_phase(Complex phase) {
  if (phase == 1.0) return;
  segment_.phase = times(segment_.phase, phase);
  add_error(product_error(1));
}

void Lowering::add(const Op& op) {
  Op placed = op;
  if (auto* measure = std::get_if<Measure>(&placed)) {
    measure->qubit = wire_of_[measure->qubit];
    if (known_zero(measure->qubit)) placed = set_to_zero(measure->bit);
  } else if (auto* reset = std::get_if<Reset>(&placed)) {
    reset->qubit = wire_of_[reset->qubit];
    if (known_zero(reset->qubit)) return;
  }
  // A set commutes with every gate.
  if (!std::holds_alternative<Set>(placed)) end_segment();
  if (std::holds_alternative<If>(placed) || std::holds_alternative<Loop>(placed)) ++depth_;
  if (std::holds_alternative<End>(placed)) --depth_;
  parts_.emplace_back(std::move(placed));
}

void Lowering::end_segment() {
  add_error(snap({&segment_.phase, 1}, strategy_.snap_reach));
  if (!segment_.pieces.empty() || segment_.phase != 1.0 || segment_.error > 0)
    parts_.emplace_back(std::move(segment_));
  segment_ = {};
}

FusedCircuit Lowering::finish(Header header, std::span<const Measure> final_measurements) {
  end_segment();
  std::vector<std::optional<Qubit>> number_of(live_.size());
  for (size_t wire = 0; wire < live_.size(); ++wire) {
    if (live_[wire]) number_of[wire] = header.qubits++;
  }
  if (header.qubits > limits::kQubits) {
    throw Error(ErrorKind::memory,
                fmt::format("a state of {} qubits needs 2^{} bytes, and {} is available; the limit on any "
                            "machine is {} qubits",
                            header.qubits, header.qubits + 3,
                            format_bytes(static_cast<double>(available_memory())), limits::kQubits));
  }
  for (const Qubit wire : wire_of_) header.layout.push_back(number_of[wire]);

  FusedCircuit fused;
  std::vector<bool> written(header.bits());
  for (auto& part : parts_) {
    if (auto* segment = std::get_if<Segment>(&part)) {
      for (Piece& piece : segment->pieces) {
        for (auto* wires : {&piece.targets, &piece.controls, &piece.selectors}) {
          for (Qubit& wire : *wires) wire = number_of[wire].value();
        }
      }
    } else if (auto* reset = std::get_if<Reset>(&std::get<Op>(part))) {
      if (!live_[reset->qubit]) continue;
      reset->qubit = number_of[reset->qubit].value();
    } else if (auto* measure = std::get_if<Measure>(&std::get<Op>(part))) {
      written[measure->bit] = true;
      part = live_[measure->qubit] ? Measure{number_of[measure->qubit].value(), measure->bit}
                                   : set_to_zero(measure->bit);
    } else if (const auto* set = std::get_if<Set>(&std::get<Op>(part))) {
      std::fill_n(written.begin() + set->bits.first, set->bits.count, true);
    }
    fused.parts.push_back(std::move(part));
  }
  for (const Measure& measure : final_measurements) {
    if (const std::optional<Qubit>& qubit = header.layout[measure.qubit]) {
      header.readout.push_back({*qubit, measure.bit});
    } else if (written[measure.bit]) {
      fused.parts.emplace_back(set_to_zero(measure.bit));
    }
  }
  fused.header = std::move(header);
  return fused;
}

}  // namespace ketseal
