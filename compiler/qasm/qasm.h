#pragma once

#include "compiler/circuit.h"
#include "compiler/source.h"

namespace ketseal {

// Parses OpenQASM 2 or 3 and expands it. Throws at the first fault, with its position.
Circuit read_qasm(const Source& source, const CompileOptions& options);

}  // namespace ketseal
