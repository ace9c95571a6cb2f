#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "oplog/classical.h"

// The contract between compiler, engine and verifier: specs/oplog.md in C++.
namespace ketseal {

using Qubit = uint32_t;

// A matrix entry or an amplitude, in units of 2^-(width - 2). Both parts fit the op-log's width.
struct Fixed {
  int64_t re = 0;
  int64_t im = 0;
  friend bool operator==(const Fixed&, const Fixed&) = default;
};

struct Gate {
  std::vector<Qubit> targets;
  std::vector<Qubit> controls;
  std::vector<Qubit> selectors;
  std::vector<Fixed> entries;  // Matrix by matrix, row by row.

  size_t side() const { return size_t{1} << targets.size(); }
  size_t matrices() const { return size_t{1} << selectors.size(); }
  const Fixed& at(size_t matrix, size_t row, size_t column) const {
    return entries[(matrix * side() + row) * side() + column];
  }
};

struct Measure {
  Qubit qubit = 0;
  uint32_t bit = 0;
};

struct Reset {
  Qubit qubit = 0;
};

// Stores the value's low bits.
struct Set {
  BitRange bits;
  Expression value;
};

// Blocks are flat: If [Else] End, and Loop End.
struct If {
  Expression test;  // Holds unless it is 0.
};

struct Else {};

// Repeats until a Break leaves it. Starting trip number limit + 1 is a fault.
struct Loop {
  uint32_t limit = 1;
};

// Leaves this many of the loops around it.
struct Break {
  uint32_t loops = 1;
};

struct End {};

using Op = std::variant<Gate, Measure, Reset, Set, If, Else, Loop, Break, End>;

struct Register {
  std::string name;
  uint32_t bits = 0;
};

struct Header {
  uint32_t qubits = 0;
  uint32_t width = 32;
  // For each source qubit, the op-log qubit that holds it at the end, or nothing if it is idle at 0. Every
  // op-log qubit stands in it once. A file leaves it out when it is the identity; here it is always filled.
  std::vector<std::optional<Qubit>> layout;
  // Classical bits are numbered through the registers and then the scratch bits, and start at 0. A shot's
  // outcome is its registers; with no registers it is every source qubit.
  std::vector<Register> registers;
  uint32_t scratch_bits = 0;
  // The final measurements, which share one draw after the last op. Each names another register bit.
  std::vector<Measure> readout;

  uint32_t register_bits() const;
  uint32_t bits() const { return register_bits() + scratch_bits; }
  uint32_t fraction_bits() const { return width - 2; }
  int64_t one() const { return int64_t{1} << fraction_bits(); }
  uint32_t amplitude_bytes() const { return width / 4; }
  uint64_t state_bytes() const { return uint64_t{amplitude_bytes()} << qubits; }
  // A leaf of the state digest holds 2^leaf_qubits() amplitudes.
  uint32_t leaf_qubits() const;
  uint64_t leaves() const { return uint64_t{1} << (qubits - leaf_qubits()); }
};

struct Oplog {
  Header header;
  std::vector<Op> ops;
};

// A header with the identity layout and no classical bits.
Header plain_header(uint32_t qubits, uint32_t width = 32);

// Whether it has any op but gates and sets, so that shots may differ before the readout.
bool is_dynamic(const Oplog& log);

// Throws an input or limit error, with the op's index, unless the op-log keeps every rule of the format.
// Readers and the compiler give only such op-logs, and devices and the verifier rely on it.
void validate(const Oplog& log);

}  // namespace ketseal
