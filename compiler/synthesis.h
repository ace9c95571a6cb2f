#pragma once

#include <span>
#include <vector>

#include "compiler/circuit.h"

// Gates for a matrix or a state that is given as numbers. Their errors add up to a bound that is measured on
// the result, so it holds whatever the numbers were. Bit k of an index is qubits[k], and no qubit stands
// twice.
namespace ketseal {

constexpr size_t kMatrixQubits = 10;
constexpr size_t kStateQubits = 18;

// The ideal gate is the unitary nearest to the matrix. `doubt` is added to the error.
std::vector<Unitary> synthesize_matrix(std::vector<Complex> matrix, std::span<const Qubit> qubits,
                                       double doubt = 0);

// Takes qubits that are all 0 to the state. The ideal one is the amplitudes divided by their norm.
std::vector<Unitary> synthesize_state(std::vector<Complex> amplitudes, std::span<const Qubit> qubits);

}  // namespace ketseal
