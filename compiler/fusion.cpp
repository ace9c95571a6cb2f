#include "compiler/fusion.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "compiler/final_measurements.h"
#include "compiler/lowering.h"

namespace ketseal {
namespace {

constexpr size_t kSmallStateQubits = 13;

// Rough times on the CPU for an amplitude, in one unit. Terms are cheap because they share tables.
constexpr double kTermCost = 0.6;
constexpr double kFlipCost = 1.2;
constexpr double kOneQubitCost = 2.4;
constexpr double kControlledCost = 2.5;
constexpr double kDenseCost = 8;

double cost_of(const Unitary& gate) {
  if (is_diagonal(gate.matrix, size_t{1} << gate.targets.size())) return kTermCost;
  if (is_swap(gate.matrix)) return 0;
  if (is_flip(gate.matrix)) return kFlipCost;
  if (gate.targets.size() == 2) return kDenseCost;
  return gate.controls.empty() ? kOneQubitCost : kControlledCost;
}

Unitary gate_on(std::span<const Qubit> qubits, const SmallMatrix& matrix) {
  return {.targets = {qubits.begin(), qubits.end()},
          .matrix = {matrix.entries().begin(), matrix.entries().end()}};
}

// Gates on two qubits with nothing else between them.
struct Pair {
  std::array<Qubit, 2> qubits;
  std::vector<Unitary> leading;  // At most a gate on each qubit.
  std::vector<Unitary> core;     // From the first gate on both to the last.
};

class Fuser {
 public:
  Fuser(uint32_t qubits, const Strategy& strategy)
      : strategy_(strategy), lowering_(qubits, strategy), waiting_(qubits), pair_of_(qubits) {}

  void add(const Unitary& gate) {
    lowering_.add_error(gate.error);
    if (strategy_.fuse && gate.targets.size() == 1 && gate.controls.empty())
      return add_single(gate.targets[0], gate.matrix);
    std::vector<Qubit> qubits = gate.targets;
    qubits.insert(qubits.end(), gate.controls.begin(), gate.controls.end());
    if (!strategy_.fuse || qubits.empty() || qubits.size() > 2) {
      for (const Qubit qubit : qubits) flush(qubit);
      return lowering_.add(gate);
    }
    if (qubits.size() == 1) return add_single(qubits[0], embed(gate, qubits).entries());

    std::shared_ptr<Pair> pair = pair_of_[qubits[0]];
    if (pair && pair == pair_of_[qubits[1]]) {
      for (const Qubit qubit : qubits) take_waiting(qubit, pair->core);
    } else {
      for (const Qubit qubit : qubits) close_pair(qubit);
      pair = std::make_shared<Pair>(Pair{{qubits[0], qubits[1]}});
      for (const Qubit qubit : qubits) {
        take_waiting(qubit, pair->leading);
        pair_of_[qubit] = pair;
        unsettled_.push_back(qubit);
      }
    }
    pair->core.push_back(gate);
  }

  // Gates on a qubit that is still 0 keep waiting, since they may yet cancel; but not past the edge of a
  // block that they are in.
  void settle(bool at_edge) {
    // Flushing one qubit can leave another unsettled.
    while (!unsettled_.empty() || (at_edge && !dormant_.empty())) {
      if (at_edge && unsettled_.empty()) std::swap(unsettled_, dormant_);
      for (const Qubit qubit : std::exchange(unsettled_, {})) flush(qubit);
    }
  }

  void flush(Qubit qubit) {
    close_pair(qubit);
    std::vector<Unitary> gates;
    take_waiting(qubit, gates);
    for (Unitary& gate : gates) lowering_.add(std::move(gate));
  }

  Lowering& lowering() { return lowering_; }

 private:
  void add_single(Qubit qubit, std::span<const Complex> matrix) {
    if (std::optional<SmallMatrix>& waiting = waiting_[qubit]) {
      lowering_.add_error(product_error(2));
      return waiting->follow_by(matrix);
    }
    std::ranges::copy(matrix, waiting_[qubit].emplace().cells.begin());
    if (!lowering_.is_zero(qubit)) {
      unsettled_.push_back(qubit);
    } else if (lowering_.in_block()) {
      dormant_.push_back(qubit);
    }
  }

  void take_waiting(Qubit qubit, std::vector<Unitary>& gates) {
    std::optional<SmallMatrix>& waiting = waiting_[qubit];
    if (!waiting) return;
    lowering_.add_error(snap(waiting->entries(), strategy_.snap_reach));
    gates.push_back(gate_on({&qubit, 1}, *waiting));
    waiting.reset();
  }

  SmallMatrix multiply(const SmallMatrix& later, const SmallMatrix& earlier) {
    lowering_.add_error(product_error(later.side));
    return later * earlier;
  }

  SmallMatrix product_of(std::span<const Unitary> gates, const Pair& pair) {
    SmallMatrix product = gates.empty() ? identity(4) : embed(gates.front(), pair.qubits);
    for (size_t k = 1; k < gates.size(); ++k) product = multiply(embed(gates[k], pair.qubits), product);
    return product;
  }

  // A dense gate also takes in the gates on either side, though a neighbouring pair might have done so too.
  bool dense_is_cheaper(const Pair& pair, std::span<const Unitary> core) const {
    double cost = 0;
    for (const Unitary& gate : core) cost += cost_of(gate);
    if (!strategy_.large_state) return cost > 0 && core.size() + pair.leading.size() > 1;
    for (const Unitary& gate : pair.leading) cost += cost_of(gate) / 2;
    return cost >= kDenseCost;
  }

  void close_pair(Qubit qubit) {
    const std::shared_ptr<Pair> pair = pair_of_[qubit];
    if (!pair) return;
    for (const Qubit member : pair->qubits) pair_of_[member] = nullptr;
    SmallMatrix core = product_of(pair->core, *pair);
    lowering_.add_error(snap(core.entries(), strategy_.snap_reach));
    if (core.cells == identity(4).cells) return reopen(pair->leading);
    if (is_diagonal(core.entries(), 4) || is_swap(core.entries())) pair->core = {gate_on(pair->qubits, core)};

    if (dense_is_cheaper(*pair, pair->core)) {
      std::vector<Unitary> trailing;
      for (const Qubit member : pair->qubits) take_waiting(member, trailing);
      const SmallMatrix whole =
          multiply(product_of(trailing, *pair), multiply(core, product_of(pair->leading, *pair)));
      return lowering_.add(gate_on(pair->qubits, whole));
    }
    for (Unitary& gate : pair->leading) lowering_.add(std::move(gate));
    for (Unitary& gate : pair->core) lowering_.add(std::move(gate));
  }

  // The pair cancelled, so the gates before it meet those after it.
  void reopen(std::span<const Unitary> leading) {
    for (const Unitary& gate : leading) {
      const Qubit qubit = gate.targets[0];
      const std::optional<SmallMatrix> later = std::exchange(waiting_[qubit], std::nullopt);
      add_single(qubit, gate.matrix);
      if (later) add_single(qubit, later->entries());
    }
  }

  Strategy strategy_;
  Lowering lowering_;
  std::vector<std::optional<SmallMatrix>> waiting_;  // The product of each qubit's latest gates on it alone.
  std::vector<std::shared_ptr<Pair>> pair_of_;
  std::vector<Qubit> unsettled_, dormant_;
};

size_t entangled_qubits(const Circuit& circuit) {
  std::vector<bool> entangled(circuit.qubits);
  for (const Instruction& instruction : circuit.instructions) {
    const auto* gate = std::get_if<Unitary>(&instruction);
    if (gate == nullptr || gate->targets.size() + gate->controls.size() < 2) continue;
    for (const Qubit qubit : gate->targets) entangled[qubit] = true;
    for (const Qubit qubit : gate->controls) entangled[qubit] = true;
  }
  return static_cast<size_t>(std::count(entangled.begin(), entangled.end(), true));
}

// Flushes each qubit that the first instruction uses; if that opens a block, each that the block uses.
void flush_qubits_of(std::span<const Instruction> instructions, Fuser& fuser) {
  int depth = 0;
  for (const Instruction& instruction : instructions) {
    if (const auto* gate = std::get_if<Unitary>(&instruction)) {
      for (const Qubit qubit : gate->targets) fuser.flush(qubit);
      for (const Qubit qubit : gate->controls) fuser.flush(qubit);
    }
    if (const auto* measure = std::get_if<Measure>(&instruction)) fuser.flush(measure->qubit);
    if (const auto* reset = std::get_if<Reset>(&instruction)) fuser.flush(reset->qubit);
    if (std::holds_alternative<If>(instruction) || std::holds_alternative<Loop>(instruction)) ++depth;
    if (std::holds_alternative<End>(instruction)) --depth;
    if (depth == 0) return;
  }
}

// A circuit that measures nothing reports its qubits, so its bits are all scratch.
Header classical_header(const Circuit& circuit, uint32_t width) {
  Header header{.width = width, .registers = circuit.registers, .scratch_bits = circuit.scratch_bits};
  const auto has = [&]<class... Kinds>(Kinds...) {
    return std::ranges::any_of(circuit.instructions, [](const Instruction& one) {
      return (std::holds_alternative<Kinds>(one) || ...);
    });
  };
  if (!has(Measure{})) {
    header.scratch_bits = has(Set{}, If{}) ? header.bits() : 0;
    header.registers.clear();
  }
  return header;
}

}  // namespace

FusedCircuit fuse(const Circuit& circuit, uint32_t width, bool merge_gates) {
  Fuser fuser(circuit.qubits, {.fuse = merge_gates,
                               .large_state = entangled_qubits(circuit) > kSmallStateQubits,
                               .snap_reach = width == 32 ? 0x1p-34 : 0x1p-48});
  const std::vector<bool> is_final = find_final_measurements(circuit);
  std::map<uint32_t, Measure> last_into_bit;
  for (size_t k = 0; k < circuit.instructions.size(); ++k) {
    std::visit(
        [&]<class Kind>(const Kind& instruction) {
          if constexpr (std::is_same_v<Kind, Unitary>) {
            fuser.add(instruction);
          } else if (is_final[k]) {
            const auto& measure = std::get<Measure>(circuit.instructions[k]);
            last_into_bit[measure.bit] = measure;
          } else {
            constexpr bool kCollapses = std::is_same_v<Kind, Measure> || std::is_same_v<Kind, Reset>;
            if (kCollapses || !fuser.lowering().in_block())
              flush_qubits_of(std::span(circuit.instructions).subspan(k), fuser);
            if (!std::is_same_v<Kind, Set>) fuser.settle(!kCollapses);
            fuser.lowering().add(Op(instruction));
          }
        },
        circuit.instructions[k]);
  }
  for (Qubit qubit = 0; qubit < circuit.qubits; ++qubit) fuser.flush(qubit);
  fuser.settle(true);
  std::vector<Measure> final_measurements;
  for (const auto& [bit, measure] : last_into_bit) final_measurements.push_back(measure);
  return fuser.lowering().finish(classical_header(circuit, width), final_measurements);
}

}  // namespace ketseal
