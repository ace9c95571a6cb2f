#pragma once

#include <string>
#include <vector>

#include "compiler/qasm/syntax.h"
#include "oplog/classical.h"

// Classical values, known now or only at run time, and the language's operators on them. Faults are errors
// with no position, which the expander adds.
namespace ketseal::qasm {

// 64 bits: a constant, or code that computes them from measured bits.
struct Word {
  int64_t constant = 0;
  Expression code;

  bool is_known() const { return code.empty(); }
};

// Folds what it can.
Word apply(Operator op, Word left, const Word& right);
Word is_zero(Word word);
Expression code_of(Word word);
bool may_fault(const Word& word);

struct Type {
  Base base = Base::integer;
  uint32_t width = 64;
  bool is_sized = false;  // The width was written out; bits and qubits then form a register.
};

constexpr Type kBool{Base::boolean, 1}, kInteger{}, kReal{Base::real};

std::string describe(const Type& type);

// Words are extended from the type's width with zeros, or with the sign of a signed integer.
struct Value {
  Type type;
  Word low;
  std::vector<Word> high;  // The further words of a value wider than 64 bits.
  Real real;               // In place of words, for a float.

  bool is_literal = false;  // An integer as the text has it.

  bool is_known() const;
  size_t words() const { return 1 + high.size(); }
  const Word& word(size_t index) const;  // Zero past the end.
  void set_word(size_t index, Word word);
};

Value integer_value(int64_t integer);
Value real_value(const Real& real);

// Bits `first` and up of the value, with zeros where it has none. The count is at most 64.
Word extract(const Value& value, int64_t first, uint32_t count);

// 0 or 1.
Word truth(const Value& value);
// `what` names it in the error, if it is not an integer known at compile time.
int64_t integer_of(const Value& value, std::string_view what);
Real to_real(const Value& value);
[[noreturn]] void refuse_measured(std::string_view what);
Value convert(Value value, const Type& type);

Value unary(Symbol symbol, Value value);
// Any operator but &&, || and ++.
Value binary(Symbol symbol, Value left, Value right);
Value count_ones(const Value& value);
Value rotate_left(const Value& value, int64_t distance);

}  // namespace ketseal::qasm
