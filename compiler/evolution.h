#pragma once

#include <vector>

#include "compiler/circuit.h"
#include "oplog/observable.h"

namespace ketseal {

// The most qubits of a Hamiltonian whose terms do not all commute.
constexpr size_t kEvolutionQubits = 8;

// Gates for exp(-i * time * hamiltonian) itself, never for a product formula.
std::vector<Unitary> synthesize_evolution(const Observable& hamiltonian, double time);

}  // namespace ketseal
