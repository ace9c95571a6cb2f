#pragma once

#include <optional>
#include <vector>

#include "compiler/circuit.h"
#include "compiler/source.h"
#include "oplog/oplog.h"

namespace ketseal {

struct Compiled {
  Oplog log;
  double rounding_bound = 0;
  double translation_bound = 0;
  // The bound at width 32, where it was above the tolerance and so width 64 was chosen.
  std::optional<double> rejected_bound;
  // Without fusing, the source line of each op; 0 for an op that is no gate.
  std::vector<uint32_t> lines;
};

// Throws a limit error if the width is left open and neither meets the tolerance, and a memory error if more
// qubits are in use than an op-log can have.
Compiled compile(const Circuit& circuit, const CompileOptions& options);
Compiled compile(const Source& source, const CompileOptions& options);

}  // namespace ketseal
