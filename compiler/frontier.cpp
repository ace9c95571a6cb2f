#include "compiler/frontier.h"

#include "support/bits.h"

namespace ketseal {

std::span<const uint32_t> Frontier::Queue::current() const {
  if (turn == turn_ends.size()) return {};
  const uint32_t start = turn == 0 ? 0 : turn_ends[turn - 1];
  return std::span(pieces).subspan(start, turn_ends[turn] - start);
}

Frontier::Frontier(std::span<const Piece> pieces, uint32_t qubits) : queues_(qubits) {
  nodes_.reserve(pieces.size());
  for (const Piece& piece : pieces) {
    const uint64_t targets = mask_of(piece.targets);
    Node node{targets, targets | mask_of(piece.controls) | mask_of(piece.selectors)};
    for (uint64_t rest = node.qubits; rest != 0; rest &= rest - 1) {
      Queue& queue = queues_[lowest_bit(rest)];
      const bool joins =
          !queue.pieces.empty() && ((targets | nodes_[queue.pieces.back()].targets) & rest & -rest) == 0;
      queue.pieces.push_back(static_cast<uint32_t>(nodes_.size()));
      if (joins) queue.turn_ends.pop_back();
      queue.turn_ends.push_back(static_cast<uint32_t>(queue.pieces.size()));
      node.waits += queue.turn_ends.size() > 1 ? 1 : 0;
    }
    nodes_.push_back(node);
  }
}

std::vector<uint32_t> Frontier::first_ready() const {
  std::vector<uint32_t> ready;
  for (uint32_t piece = 0; piece < nodes_.size(); ++piece) {
    if (nodes_[piece].waits == 0) ready.push_back(piece);
  }
  return ready;
}

void Frontier::complete(uint32_t piece, std::vector<uint32_t>& ready) {
  history_.push_back(piece);
  for (uint64_t rest = nodes_[piece].qubits; rest != 0; rest &= rest - 1) {
    Queue& queue = queues_[lowest_bit(rest)];
    if (++queue.done < queue.turn_ends[queue.turn]) continue;
    ++queue.turn;
    for (const uint32_t next : queue.current()) {
      if (--nodes_[next].waits == 0) ready.push_back(next);
    }
  }
}

void Frontier::undo(size_t completed) {
  for (; history_.size() > completed; history_.pop_back()) {
    for (uint64_t rest = nodes_[history_.back()].qubits; rest != 0; rest &= rest - 1) {
      Queue& queue = queues_[lowest_bit(rest)];
      if (queue.turn > 0 && queue.done == queue.turn_ends[queue.turn - 1]) {
        for (const uint32_t next : queue.current()) ++nodes_[next].waits;
        --queue.turn;
      }
      --queue.done;
    }
  }
}

}  // namespace ketseal
