#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/pieces.h"

namespace ketseal {

// Which pieces may come next. Two pieces commute unless a target of one is a qubit of the other, so each
// qubit's pieces fall into turns: one that targets it, or several in a row that only test it.
class Frontier {
 public:
  Frontier(std::span<const Piece> pieces, uint32_t qubits);

  // Those that are free from the start.
  std::vector<uint32_t> first_ready() const;
  uint64_t targets(uint32_t piece) const { return nodes_[piece].targets; }

  // Marks a ready piece as done, and appends those that become ready.
  void complete(uint32_t piece, std::vector<uint32_t>& ready);
  // How many are done; undo() goes back to such a count.
  size_t completed() const { return history_.size(); }
  void undo(size_t completed);

 private:
  struct Node {
    uint64_t targets = 0;
    uint64_t qubits = 0;
    uint32_t waits = 0;  // Qubits on which its turn has not come.
  };
  struct Queue {
    std::vector<uint32_t> pieces;
    std::vector<uint32_t> turn_ends;
    uint32_t turn = 0;
    uint32_t done = 0;

    std::span<const uint32_t> current() const;
  };

  std::vector<Node> nodes_;
  std::vector<Queue> queues_;
  std::vector<uint32_t> history_;
};

}  // namespace ketseal
