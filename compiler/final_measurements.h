#pragma once

#include <vector>

#include "compiler/circuit.h"

namespace ketseal {

// For each instruction, whether it is a measurement outside all blocks whose qubit and bit nothing later uses
// but other such measurements.
std::vector<bool> find_final_measurements(const Circuit& circuit);

}  // namespace ketseal
