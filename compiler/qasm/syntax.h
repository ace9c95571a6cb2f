#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/real.h"

// The syntax tree of OpenQASM 2 and 3. Its text points into the files that Sources holds.
namespace ketseal::qasm {

enum class Dialect { two, three };

struct Location {
  uint32_t file = 0;  // The main file is 0.
  uint32_t line = 1;
  uint32_t offset = 0;
};

// Equal identifiers have the same number, and the numbers are dense.
using Name = uint32_t;

enum class Base : uint8_t { qubit, bit, boolean, integer, unsigned_integer, angle, real, duration };

// clang-format off
enum class Symbol : uint8_t {
  none, concatenate, logical_or, logical_and, bit_or, bit_xor, bit_and, equal, not_equal, less, less_equal,
  greater, greater_equal, shift_left, shift_right, plus, minus, times, divide, modulo, power, logical_not, bit_not,
};
// clang-format on

struct Expr {
  enum class Kind : uint8_t {
    absent,
    integer,
    long_integer,  // Its operands are 64-bit integers, lowest first.
    bit_string,    // The same, with the number of bits in `integer`.
    real,
    imaginary,
    boolean,
    duration,
    name,
    physical_qubit,
    unary,
    chain,  // Operands folded from the left, each by its `joined_by`, so that a long sum is not a deep tree.
    call,
    cast,   // The value, and perhaps a width.
    index,  // What is indexed, and then each index.
    range,  // Start, step and stop, any of them absent.
    set,
    measure,
  };

  Kind kind = Kind::absent;
  Symbol symbol = Symbol::none;
  Symbol joined_by = Symbol::none;
  Base base = Base::bit;
  Location at;
  Name name = 0;
  uint64_t integer = 0;
  Real real;
  std::vector<Expr> operands;
};

struct TypeSyntax {
  Base base = Base::bit;
  std::optional<Expr> width;
  bool is_array = false;
  bool is_readonly = false;
  std::vector<Expr> shape;  // Empty for an array parameter of any shape.
};

struct Variable {
  TypeSyntax type;
  Name name = 0;
};

struct Statement;
using Block = std::vector<Statement>;

struct Include {
  std::string_view path;
};

struct Declaration {
  enum class Kind { plain, constant, input };
  Kind kind = Kind::plain;
  Variable variable;
  std::optional<Expr> value;
};

struct Alias {
  Name name = 0;
  Expr target;
};

struct Assignment {
  Expr target;
  Symbol symbol = Symbol::none;  // Of a compound assignment.
  Expr value;
};

// A measurement whose outcome goes nowhere.
struct Discard {
  Expr value;
};

struct Modifier {
  enum class Kind { ctrl, negctrl, inv, pow };
  Kind kind = Kind::inv;
  std::optional<Expr> argument;
};

// Also a call of a subroutine that stands as a statement.
struct GateCall {
  std::vector<Modifier> modifiers;
  Name name = 0;
  std::vector<Expr> arguments;
  std::vector<Expr> operands;
};

struct ResetQubits {
  Expr operand;
};

// A barrier, a delay or a nop.
struct Idle {
  std::vector<Expr> operands;
};

// Braces, or a box.
struct Scope {
  Block body;
};

struct Branch {
  Expr condition;
  Block then, otherwise;
};

struct While {
  Expr condition;
  Block body;
};

struct For {
  Variable variable;
  Expr values;
  Block body;
};

struct Switch {
  struct Case {
    std::vector<Expr> labels;
    Block body;
  };
  Expr value;
  std::vector<Case> cases;
  Block otherwise;
};

struct Jump {
  enum class Kind { break_loop, continue_loop, return_from_call, end_program };
  Kind kind = Kind::end_program;
  std::optional<Expr> value;
};

struct GateDefinition {
  Name name = 0;
  std::vector<Name> parameters, qubits;
  bool is_opaque = false;
  Block body;
};

struct Subroutine {
  Name name = 0;
  std::vector<Variable> parameters;
  std::optional<TypeSyntax> result;
  Block body;
};

struct Statement {
  Location at;
  std::variant<Scope, Include, Declaration, Alias, Assignment, Discard, GateCall, ResetQubits, Idle, Branch,
               While, For, Switch, Jump, GateDefinition, Subroutine>
      node;
};

}  // namespace ketseal::qasm
