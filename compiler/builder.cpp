#include "compiler/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/evolution.h"
#include "compiler/named_gate.h"
#include "compiler/qasm/limits.h"
#include "compiler/qasm/power.h"
#include "compiler/synthesis.h"
#include "oplog/limits.h"
#include "oplog/validate.h"
#include "support/error.h"
#include "support/rounding_mode.h"

namespace ketseal {
namespace {

void require(const Verdict& verdict) {
  if (verdict) throw Error(verdict->kind, verdict->message);
}

void require_at_most(uint64_t count, uint64_t limit, std::string_view things) {
  if (count <= limit) return;
  throw Error(ErrorKind::limit, fmt::format("the circuit is past the limit of {} {}", limit, things));
}

void require_different(std::vector<Qubit>& qubits) {
  std::ranges::sort(qubits);
  if (const auto twice = std::ranges::adjacent_find(qubits); twice != qubits.end()) {
    throw Error(ErrorKind::input, fmt::format("qubit {} stands twice", *twice));
  }
}

double value_of(const Angle& angle, std::span<const double> values) {
  const auto* parameter = std::get_if<Parameter>(&angle);
  return parameter != nullptr ? values[parameter->number] : std::get<double>(angle);
}

std::vector<Unitary> modified(std::vector<Unitary> gates, const Modifiers& modifiers) {
  if (modifiers.inverse) qasm::invert(gates);
  for (Unitary& gate : gates) {
    gate.controls.insert(gate.controls.begin(), modifiers.controls.begin(), modifiers.controls.end());
  }
  return gates;
}

Instruction instruction_of(Op op) {
  return std::visit(
      []<class Kind>(Kind& one) -> Instruction {
        if constexpr (std::is_same_v<Kind, Gate>) {
          throw Error(ErrorKind::usage,
                      "found an op-log's gate, expected a measurement, a reset or a classical op");
        } else {
          return std::move(one);
        }
      },
      op);
}

// A circuit that measures nothing reports its qubits. One that only stores into its registers must report
// those, so it gets a measurement that does nothing.
void keep_stored_registers(Circuit& circuit, uint32_t register_bits) {
  bool stores = false;
  for (const Instruction& instruction : circuit.instructions) {
    if (std::holds_alternative<Measure>(instruction)) return;
    const auto* set = std::get_if<Set>(&instruction);
    stores = stores || (set != nullptr && set->bits.first < register_bits);
  }
  if (!stores) return;
  circuit.qubits = std::max(circuit.qubits, 1U);
  circuit.instructions.insert(circuit.instructions.begin(), Measure{0, 0});
}

}  // namespace

void check_terms(const Observable& observable) {
  for (const PauliTerm& term : observable.terms) {
    if (!std::isfinite(term.coefficient)) {
      throw Error(ErrorKind::input,
                  fmt::format("found the coefficient {}, expected a finite number", term.coefficient));
    }
    std::vector<Qubit> qubits;
    for (const auto& [axis, qubit] : term.factors) {
      if (axis < 'X' || axis > 'Z') throw Error(ErrorKind::input, "expected X, Y or Z as a factor of a term");
      qubits.push_back(qubit);
    }
    require_different(qubits);
  }
}

CircuitBuilder::CircuitBuilder(uint32_t qubits, std::vector<Register> registers)
    : header_{.registers = std::move(registers)} {
  require_at_most(qubits, limits::kSourceQubits, "qubits");
  require(check_header(header_));
  header_.qubits = qubits;
  in_use_.resize(qubits);
}

void CircuitBuilder::gate(std::string_view name, std::vector<Qubit> qubits, std::vector<Angle> angles,
                          const Modifiers& modifiers) {
  const StandardGate& standard = require_gate(name, qubits.size(), angles.size());
  use(qubits, modifiers);
  add_gates(angles, modifiers,
            [&standard, qubits = std::move(qubits), angles](std::span<const double> values) {
              std::vector<double> numbers;
              for (const Angle& angle : angles) numbers.push_back(value_of(angle, values));
              std::vector<Unitary> gates;
              gates.push_back(gate_on(standard, qubits, numbers));
              return gates;
            });
}

void CircuitBuilder::matrix(std::vector<Complex> entries, const std::vector<Qubit>& qubits,
                            const Modifiers& modifiers) {
  use(qubits, modifiers);
  add_gates({}, modifiers,
            [&](std::span<const double>) { return synthesize_matrix(std::move(entries), qubits); });
}

void CircuitBuilder::prepare(std::vector<Complex> amplitudes, const std::vector<Qubit>& qubits,
                             const Modifiers& modifiers) {
  use(qubits, modifiers);
  add_gates({}, modifiers,
            [&](std::span<const double>) { return synthesize_state(std::move(amplitudes), qubits); });
}

void CircuitBuilder::evolve(Observable hamiltonian, Angle time, const Modifiers& modifiers) {
  check_terms(hamiltonian);
  for (const PauliTerm& term : hamiltonian.terms) {
    std::vector<Qubit> qubits;
    for (const PauliFactor& factor : term.factors) qubits.push_back(factor.qubit);
    use(std::move(qubits), modifiers);
  }
  add_gates({&time, 1}, modifiers,
            [hamiltonian = std::move(hamiltonian), time](std::span<const double> values) {
              return synthesize_evolution(hamiltonian, value_of(time, values));
            });
}

void CircuitBuilder::add(Op op) {
  require_at_most(steps_.size() + 1, qasm::kMaxInstructions, "instructions");
  if (std::holds_alternative<If>(op) || std::holds_alternative<Loop>(op)) ++depth_;
  if (std::holds_alternative<End>(op)) --depth_;
  steps_.emplace_back(std::move(op));
}

uint32_t CircuitBuilder::add_scratch(uint32_t bits) {
  const uint32_t first = header_.bits();
  require_at_most(uint64_t{first} + bits, limits::kBits, "classical bits");
  header_.scratch_bits += bits;
  return first;
}

bool CircuitBuilder::at_zero(const std::vector<Qubit>& qubits) const {
  check_qubits(qubits);
  return depth_ == 0 && std::ranges::none_of(qubits, [this](Qubit qubit) { return in_use_[qubit]; });
}

size_t CircuitBuilder::qubits_in_use() const {
  return static_cast<size_t>(std::count(in_use_.begin(), in_use_.end(), true));
}

Circuit CircuitBuilder::bind(std::span<const double> values, uint32_t max_trips) const {
  const RoundToNearest nearest;
  if (values.size() != parameters_) {
    throw Error(ErrorKind::usage, fmt::format("found {} values, expected one for each of {} parameters",
                                              values.size(), parameters_));
  }
  Circuit circuit{header_.qubits, header_.registers, header_.scratch_bits};
  circuit.instructions.reserve(steps_.size());
  OpChecker checker(header_);
  for (const auto& step : steps_) {
    if (const auto* gate = std::get_if<Unitary>(&step)) {
      circuit.instructions.emplace_back(*gate);
    } else if (const auto* gates = std::get_if<Gates>(&step)) {
      for (Unitary& made : (*gates)(values)) circuit.instructions.emplace_back(std::move(made));
      require_at_most(circuit.instructions.size(), qasm::kMaxInstructions, "instructions");
    } else {
      Op op = std::get<Op>(step);
      if (auto* loop = std::get_if<Loop>(&op); loop != nullptr && loop->limit == 0)
        loop->limit = max_trips + 1;
      circuit.instructions.push_back(instruction_of(op));
      require(checker.check(op));
    }
  }
  require(checker.check_end());
  keep_stored_registers(circuit, header_.register_bits());
  return circuit;
}

void CircuitBuilder::check_qubits(std::vector<Qubit> qubits) const {
  require_different(qubits);
  if (qubits.empty() || qubits.back() < header_.qubits) return;
  throw Error(ErrorKind::input,
              fmt::format("found qubit {}, expected one below {}", qubits.back(), header_.qubits));
}

void CircuitBuilder::use(std::vector<Qubit> qubits, const Modifiers& modifiers) {
  qubits.insert(qubits.end(), modifiers.controls.begin(), modifiers.controls.end());
  check_qubits(qubits);
  for (const Qubit qubit : qubits) in_use_[qubit] = true;
}

// Gates that wait for no parameter are made at once, and so only once for a whole sweep.
void CircuitBuilder::add_gates(std::span<const Angle> angles, const Modifiers& modifiers, Gates gates) {
  const RoundToNearest nearest;
  size_t needed = 0;
  for (const Angle& angle : angles) {
    if (const auto* parameter = std::get_if<Parameter>(&angle))
      needed = std::max(needed, parameter->number + size_t{1});
  }
  if (needed == 0) {
    for (Unitary& gate : modified(gates({}), modifiers)) steps_.emplace_back(std::move(gate));
  } else {
    parameters_ = std::max(parameters_, needed);
    steps_.emplace_back(Gates([gates = std::move(gates), modifiers](std::span<const double> values) {
      return modified(gates(values), modifiers);
    }));
  }
  require_at_most(steps_.size(), qasm::kMaxInstructions, "instructions");
}

}  // namespace ketseal
