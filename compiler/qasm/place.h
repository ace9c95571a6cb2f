#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "compiler/qasm/value.h"

namespace ketseal::qasm {

// Some qubits or classical bits with a type: a variable, a part of one, or several joined.
struct Place {
  Type type;  // Of one element, in an array.
  uint32_t first = 0;
  std::vector<uint32_t> scattered;  // Each qubit or bit, unless they simply count up from `first`.
  std::vector<uint32_t> shape;      // Of an array.
  Expression measured_index;        // If there is one, the place is only the bit that it picks.
  bool is_constant = false;
  bool is_counter = false;  // The variable of a `for` loop.

  uint32_t at(uint32_t index) const { return scattered.empty() ? first + index : scattered[index]; }
  // The longest run of neighbouring bits, up to 64, that starts at this index.
  BitRange run_at(uint32_t index) const;
  // Of an array, in its first dimension.
  Place element(uint32_t index) const;
};

// A gate's parameter is a Real.
using Meaning = std::variant<Place, Real>;

// What each name means, by the rules of lexical scope.
class Scopes {
 public:
  // A scope lasts as long as this does. The scope of a call hides all but the global one.
  class Guard {
   public:
    explicit Guard(Scopes& scopes, bool is_call = false);
    ~Guard();
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

   private:
    Scopes& scopes_;
    size_t outer_start_, outer_call_start_;
  };

  bool is_global() const { return depth_ == 0; }
  // False if the innermost scope has the name already.
  bool bind(Name name, Meaning meaning);
  // Null if there is none. It lasts until the next bind.
  const Meaning* find(Name name) const;

 private:
  static constexpr size_t kNone = SIZE_MAX;
  struct Binding {
    Name name = 0;
    size_t shadowed = kNone;
    Meaning meaning;
  };

  std::vector<Binding> bindings_;
  std::vector<size_t> newest_;  // By name.
  size_t globals_ = 0, start_ = 0, call_start_ = 0, depth_ = 0;
};

}  // namespace ketseal::qasm
