#pragma once

#include "compiler/circuit.h"
#include "compiler/pieces.h"

namespace ketseal {

// Multiplies up neighbouring gates on one or two qubits where that is cheaper, and lowers them to pieces.
FusedCircuit fuse(const Circuit& circuit, uint32_t width, bool merge_gates);

}  // namespace ketseal
