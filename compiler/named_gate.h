#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/gates.h"

// The table's gates, for callers whose angles are doubles.
namespace ketseal {

// Throws an input error unless there is such a gate, and it takes this many qubits and angles.
const StandardGate& require_gate(std::string_view name, size_t qubits, size_t angles);

// The qubits are the controls and then the targets.
Unitary gate_on(const StandardGate& gate, std::span<const Qubit> qubits, std::span<const Real> angles = {});

// Reads each angle as OpenQASM would have it written: a simple fraction of pi if it is the double for one,
// and otherwise its shortest decimal. So both ways to the compiler give one op-log. The error covers the
// difference.
Unitary gate_on(const StandardGate& gate, std::span<const Qubit> qubits, std::span<const double> angles);

}  // namespace ketseal
