#include "conformance/standard_gates.h"

#include <algorithm>
#include <cmath>

#include "compiler/gates.h"

namespace ketseal::conformance {
namespace {

void add_call(GateTest& test, const StandardGate& gate, const std::vector<Qubit>& qubits) {
  GateCall call{.name = std::string(names_of(gate).front()), .qubits = qubits};
  std::vector<Real> angles;
  for (size_t k = 0; k < gate.parameters; ++k) {
    call.parameters.push_back(static_cast<double>(70 + 13 * test.calls.size() + 41 * k) / 100);
    angles.push_back(real_of(call.parameters.back()));
  }
  const auto first_target = qubits.begin() + gate.controls;
  Gate op{.targets = {first_target, qubits.end()}, .controls = {qubits.begin(), first_target}};
  const auto one = static_cast<double>(test.log.header.one());
  for (const Complex& entry : gate.matrix(angles).entries)
    op.entries.push_back({std::llround(entry.real() * one), std::llround(entry.imag() * one)});
  test.log.ops.emplace_back(std::move(op));
  test.calls.push_back(std::move(call));
}

}  // namespace

std::vector<GateTest> standard_gate_tests() {
  std::vector<GateTest> tests;
  for (const StandardGate& gate : standard_gates()) {
    // Qubit 1 only looks on, and the operands are out of order, so that a wrong order of bits shows.
    std::vector<Qubit> operands = {2, 0, 3, 5, 4};
    operands.resize(gate.controls + gate.targets);
    uint32_t qubits = 2;
    for (const Qubit operand : operands) qubits = std::max(qubits, operand + 1);
    GateTest& test = tests.emplace_back(GateTest{.log = {plain_header(qubits, 64)}});
    for (Qubit qubit = 0; qubit < qubits; ++qubit) add_call(test, *find_standard_gate("u"), {qubit});
    add_call(test, gate, operands);
  }
  return tests;
}

}  // namespace ketseal::conformance
