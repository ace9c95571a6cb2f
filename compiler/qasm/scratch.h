#pragma once

#include "compiler/circuit.h"

namespace ketseal::qasm {

// Takes a circuit whose scratch bits are numbered from kFirstScratchBit. Removes stores that nothing reads,
// lets a measurement write straight to where it is only copied, and numbers the scratch bits that are left.
void settle_scratch_bits(Circuit& circuit);

}  // namespace ketseal::qasm
