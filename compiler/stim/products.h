#pragma once

#include <span>
#include <vector>

#include "compiler/stim/builder.h"

namespace ketseal::stim {

// Lowers whatever measures, resets or phases products of Paulis, a single Pauli included. Each product is
// turned into the Z of its first qubit, which takes the primitive, and is then turned back.
class Products {
 public:
  Products(const Parser& parser, Builder& builder) : parser_(parser), builder_(builder) {}

  void lower(const Instruction& instruction);

 private:
  struct Factor {
    uint32_t qubit = 0;
    Pauli pauli = Pauli::i;
  };

  // Leaves one factor for each qubit on which the product acts, and gives whether its sign is minus.
  bool multiply(std::span<const Target> targets, Pauli basis);
  void gather(bool negative);
  void flush(const Instruction& instruction);
  void finish_records(const Instruction& instruction, size_t count);

  const Parser& parser_;
  Builder& builder_;
  std::vector<Factor> factors_;

  // The products that wait to be lowered together, since they share no qubit.
  Run run_;
  Targets xs_, ys_, pairs_, pivots_;
  Targets negative_;  // Places in `pivots_`.
};

}  // namespace ketseal::stim
