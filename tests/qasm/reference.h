#pragma once

#include <string>
#include <vector>

#include "compiler/qasm/qasm.h"

// Slow and plain readings of a Circuit, to hold the front end against.
namespace ketseal::qasm_test {

Circuit read(const std::string& text, const CompileOptions& options = {});
// "<kind>: <message>", or "no error".
std::string fault_of(const std::string& text, const CompileOptions& options = {});

template <class Kind>
size_t count(const Circuit& circuit) {
  size_t total = 0;
  for (const Instruction& instruction : circuit.instructions)
    total += std::holds_alternative<Kind>(instruction);
  return total;
}

// Of a circuit of gates alone, column by column.
std::vector<Complex> unitary_of(const Circuit& circuit);
double total_error(const Circuit& circuit);

struct Shot {
  std::string outcome;         // The registers as counts are keyed, or "fault".
  std::vector<Qubit> targets;  // The first of each gate that ran.
  friend bool operator==(const Shot&, const Shot&) = default;
};

// Runs a circuit whose qubits stay 0 or 1. They start as the bits of `qubits`, and each x flips its target.
Shot run_classically(const Circuit& circuit, uint64_t qubits = 0);

}  // namespace ketseal::qasm_test
