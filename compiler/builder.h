#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/circuit.h"
#include "oplog/observable.h"

// The front end for programs: a circuit from calls rather than from text. It trusts none of its arguments.
namespace ketseal {

// The place of a number among the values that bind() is given.
struct Parameter {
  uint32_t number = 0;
};

using Angle = std::variant<double, Parameter>;

struct Modifiers {
  std::vector<Qubit> controls;
  bool inverse = false;
};

// Throws an input error unless each term has a finite coefficient, and X, Y or Z on different qubits.
void check_terms(const Observable& observable);

class CircuitBuilder {
 public:
  explicit CircuitBuilder(uint32_t qubits, std::vector<Register> registers = {});

  // A gate of compiler/gates.h.
  void gate(std::string_view name, std::vector<Qubit> qubits, std::vector<Angle> angles = {},
            const Modifiers& modifiers = {});
  // These three are those of compiler/synthesis.h and compiler/evolution.h.
  void matrix(std::vector<Complex> entries, const std::vector<Qubit>& qubits,
              const Modifiers& modifiers = {});
  void prepare(std::vector<Complex> amplitudes, const std::vector<Qubit>& qubits,
               const Modifiers& modifiers = {});
  void evolve(Observable hamiltonian, Angle time, const Modifiers& modifiers = {});
  // Any op but a gate. A loop with a limit of 0 makes at most the `max_trips` of bind(), and one more to
  // leave.
  void add(Op op);
  // Gives the first of some new classical bits, which are no part of the outcome.
  uint32_t add_scratch(uint32_t bits);

  // Whether what is added next can only find these qubits at 0.
  bool at_zero(const std::vector<Qubit>& qubits) const;
  size_t qubits_in_use() const;

  Circuit bind(std::span<const double> values, uint32_t max_trips) const;

 private:
  using Gates = std::function<std::vector<Unitary>(std::span<const double> values)>;

  void check_qubits(std::vector<Qubit> qubits) const;
  void use(std::vector<Qubit> qubits, const Modifiers& modifiers);
  void add_gates(std::span<const Angle> angles, const Modifiers& modifiers, Gates gates);

  Header header_;
  std::vector<std::variant<Op, Unitary, Gates>> steps_;
  std::vector<bool> in_use_;
  int64_t depth_ = 0;
  size_t parameters_ = 0;
};

}  // namespace ketseal
