#pragma once

#include <cstdint>
#include <vector>

#include "compiler/pieces.h"

namespace ketseal {

// Terms wait here until a gate needs them, and then leave in as few tables as possible.
class TermPool {
 public:
  // Tables are appended to `output`, and have at most `max_selectors` selectors.
  TermPool(Segment& output, unsigned max_selectors) : output_(output), max_selectors_(max_selectors) {}

  void add(const Piece& term);
  // The qubits of all waiting terms.
  uint64_t qubits() const;
  // Writes every term that has one of the `needed` qubits. Others fill the room that is left.
  void flush(uint64_t needed);

 private:
  struct Term {
    uint64_t qubits = 0;
    std::vector<Complex> phases;  // By the qubits' values, the lowest qubit in bit 0.
  };

  uint64_t choose_selectors(uint64_t needed) const;
  void write_table(uint64_t selectors);

  Segment& output_;
  unsigned max_selectors_;
  std::vector<Term> terms_;
};

}  // namespace ketseal
