#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "compiler/circuit.h"
#include "oplog/oplog.h"

// The circuit between fusing and rounding.
namespace ketseal {

// An op-log gate with floating-point entries.
struct Piece {
  enum class Kind : uint8_t {
    general,
    term,      // A few selectors and nothing else. Terms commute, and merge into tables.
    rotation,  // That of an EulerForm, which may become a shear.
  };

  Kind kind = Kind::general;
  std::vector<Qubit> targets;
  std::vector<Qubit> controls;
  std::vector<Qubit> selectors;
  std::vector<Complex> entries;
  uint32_t line = 0;
};

// Gates with no measurement or block between them.
struct Segment {
  std::vector<Piece> pieces;
  Complex phase = 1;  // Of them all.
  double error = 0;   // What rewriting has added to the translation bound.
};

struct FusedCircuit {
  Header header;
  std::vector<std::variant<Segment, Op>> parts;  // No Op among them is a gate.
};

}  // namespace ketseal
