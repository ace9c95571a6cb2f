#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/circuit.h"
#include "compiler/real.h"

// What `inv` and `pow` do to gates. Every result carries a bound on its error.
namespace ketseal::qasm {

void invert(std::vector<Unitary>& gates);

// The gates in order as one, if they act on at most two qubits beside the controls that they all share.
std::optional<Unitary> as_one_gate(std::span<const Unitary> gates);

Unitary whole_power(Unitary gate, uint64_t exponent);

// Multiplies each eigenvalue's angle, taken in (-pi, pi], by the exponent. An eigenvalue that is -1 to within
// rounding has the angle pi.
Unitary principal_power(Unitary gate, const Real& exponent);

}  // namespace ketseal::qasm
