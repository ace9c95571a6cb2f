#pragma once

#include <complex>
#include <cstdint>
#include <variant>
#include <vector>

#include "oplog/oplog.h"

// What a front end hands to the optimiser: a flat program on source qubits, with floating-point matrices.
namespace ketseal {

using Complex = std::complex<double>;

// A unitary on 0, 1 or 2 targets, applied where all controls are 1. With no targets it is a phase.
struct Unitary {
  std::vector<Qubit> targets;   // Bit k of a row or column number is targets[k].
  std::vector<Qubit> controls;  // No qubit stands twice in the gate.
  std::vector<Complex> matrix;  // Row by row.
  double error = 0;             // At least the spectral norm of the matrix minus the ideal one.
  uint32_t line = 0;            // Of the statement in the main file that led to it.
};

// Measurements stand where the source has them; the optimiser finds the final ones.
using Instruction = std::variant<Unitary, Measure, Reset, Set, If, Else, Loop, Break, End>;

struct Circuit {
  uint32_t qubits = 0;
  std::vector<Register> registers;  // In order of declaration, none empty.
  uint32_t scratch_bits = 0;        // Numbered after the registers' bits.
  std::vector<Instruction> instructions;
};

}  // namespace ketseal
