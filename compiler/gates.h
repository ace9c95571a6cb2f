#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/circuit.h"
#include "compiler/real.h"

// The one table of standard gates. Matrices are Qiskit's, global phase included, or else Braket's.
namespace ketseal {

struct GateMatrix {
  std::vector<Complex> entries;  // Row by row. Bit k of a row or column number is the gate's k-th target.
  double error = 0;              // At least the spectral norm of its difference from the ideal matrix.
};

// Its operands are the controls and then the targets.
struct StandardGate {
  std::string_view names;  // With a space between them.
  uint32_t parameters;
  uint32_t controls;
  uint32_t targets;
  GateMatrix (*matrix)(std::span<const Real> parameters);
  bool is_rotation = false;  // Applying it twice doubles its one angle.
};

std::span<const StandardGate> standard_gates();
std::vector<std::string_view> names_of(const StandardGate& gate);
// Null if there is none.
const StandardGate* find_standard_gate(std::string_view name);

}  // namespace ketseal
