#pragma once

#include <string>
#include <vector>

#include "oplog/oplog.h"

// Op-logs of unitary ops alone, for simulators that work in floating point.
namespace ketseal::conformance {

struct GateCall {
  std::string name;
  std::vector<double> parameters;
  std::vector<Qubit> qubits;  // The controls, then the targets.
};

// At width 64, with one op for each call. The last is the gate under test, and the others give it a state
// with no zeros and no symmetry.
struct GateTest {
  std::vector<GateCall> calls;
  Oplog log;
};

// One for each standard gate.
std::vector<GateTest> standard_gate_tests();

}  // namespace ketseal::conformance
