#include "compiler/schedule.h"

#include <algorithm>

#include "compiler/frontier.h"
#include "compiler/tables.h"
#include "support/bits.h"

namespace ketseal {
namespace {

// A run's targets lie among `qubits` qubits, of which the lowest `low_qubits` are always some.
struct RunShape {
  unsigned qubits;
  unsigned low_qubits;
};

// The same for every device: a short run suits a GPU's tile and a CPU's first cache, a long one its second.
constexpr RunShape kLongRun = {15, 5};
constexpr RunShape kShortRun = {10, 3};

class Scheduler {
 public:
  Scheduler(Segment segment, uint32_t qubits, unsigned max_selectors, uint64_t& live)
      : input_(std::move(segment.pieces)),
        output_{.phase = segment.phase, .error = segment.error},
        all_(low_bits(qubits)),
        live_(live),
        frontier_(input_, qubits),
        terms_(output_, max_selectors),
        ready_(frontier_.first_ready()) {}

  Segment run() {
    take_diagonals();
    while (!ready_.empty()) {
      const uint64_t long_run = choose_targets(all_, kLongRun);
      while (std::ranges::any_of(ready_, [&](uint32_t piece) { return fits(piece, long_run); })) {
        write_run(choose_targets(long_run, kShortRun));
      }
    }
    terms_.flush(all_);
    return std::move(output_);
  }

 private:
  bool fits(uint32_t piece, uint64_t targets) const { return (frontier_.targets(piece) & ~targets) == 0; }

  // Completes, for a trial, all that these targets allow, and counts the pieces that have targets.
  size_t try_out(uint64_t targets, std::vector<uint32_t>& ready) {
    size_t gates = 0, stuck = 0;
    for (size_t k = 0; k < ready.size(); ++k) {
      const uint32_t piece = ready[k];
      if (fits(piece, targets)) {
        gates += frontier_.targets(piece) != 0 ? 1 : 0;
        frontier_.complete(piece, ready);
      } else {
        ready[stuck++] = piece;
      }
    }
    ready.resize(stuck);
    return gates;
  }

  // Adds, again and again, the targets of the waiting piece that frees the most gates for each new qubit.
  uint64_t choose_targets(uint64_t within, RunShape shape) {
    if (count_bits(within) <= shape.qubits) return within;
    const size_t start = frontier_.completed();
    uint64_t chosen = deposit(low_bits(shape.low_qubits), within);
    std::vector<uint32_t> ready = ready_, trial;
    size_t gates = try_out(chosen, ready);
    for (;; gates += try_out(chosen, ready)) {
      // Each qubit that leaves 0 doubles the cost of all that follows, so a large state takes one only when
      // stuck.
      const bool frugal = count_bits(live_ | chosen) > kLongRun.qubits - 2;
      std::pair<bool, size_t> best_score;
      uint64_t best = 0;
      for (const uint32_t piece : ready) {
        const uint64_t more = frontier_.targets(piece) & ~chosen;
        const bool wakes = frugal && (more & ~live_) != 0;
        if ((more & ~within) != 0 || count_bits(chosen | more) > shape.qubits || (wakes && gates > 0))
          continue;
        const size_t before = frontier_.completed();
        trial = ready;
        const std::pair score(!wakes, 2 * try_out(chosen | more, trial) / count_bits(more));
        frontier_.undo(before);
        if (score > best_score || (score == best_score && more < best)) {
          best_score = score;
          best = more;
        }
      }
      if (best == 0) break;
      chosen |= best;
    }
    frontier_.undo(start);
    return chosen;
  }

  // Diagonal pieces need no place among the targets. Terms go to the pool, and the others are written at
  // once.
  void take_diagonals() {
    size_t kept = 0;
    for (size_t k = 0; k < ready_.size(); ++k) {
      const uint32_t piece = ready_[k];
      if (frontier_.targets(piece) != 0) {
        ready_[kept++] = piece;
      } else if (input_[piece].kind == Piece::Kind::term) {
        terms_.add(input_[piece]);
        frontier_.complete(piece, ready_);
      } else {
        write(piece);
      }
    }
    ready_.resize(kept);
  }

  void write(uint32_t piece) {
    live_ |= frontier_.targets(piece);
    output_.pieces.push_back(std::move(input_[piece]));
    frontier_.complete(piece, ready_);
  }

  // Writes layer after layer. Other gates that need no table go first, so that rotations gather behind one
  // table.
  void write_run(uint64_t targets) {
    for (;; take_diagonals()) {
      const uint64_t behind_terms = terms_.qubits();
      std::vector<uint32_t> layer = take_ready([&](uint32_t piece) {
        return fits(piece, targets & ~behind_terms) && input_[piece].kind != Piece::Kind::rotation;
      });
      if (layer.empty()) layer = take_ready([&](uint32_t piece) { return fits(piece, targets); });
      if (layer.empty()) return;
      uint64_t layer_targets = 0;
      for (const uint32_t piece : layer) layer_targets |= frontier_.targets(piece);
      terms_.flush(layer_targets);
      // Rotations follow their table at once, and those on the lowest qubits, which number lanes, come last.
      std::ranges::sort(layer, {}, [&](uint32_t piece) {
        return std::pair(input_[piece].kind != Piece::Kind::rotation, ~frontier_.targets(piece));
      });
      for (const uint32_t piece : layer) write(piece);
    }
  }

  template <class Test>
  std::vector<uint32_t> take_ready(const Test& test) {
    std::vector<uint32_t> taken;
    std::ranges::copy_if(ready_, std::back_inserter(taken), test);
    std::erase_if(ready_, test);
    return taken;
  }

  std::vector<Piece> input_;
  Segment output_;
  uint64_t all_;
  uint64_t& live_;
  Frontier frontier_;
  TermPool terms_;
  std::vector<uint32_t> ready_;  // Between steps, only pieces with targets.
};

}  // namespace

Segment schedule(Segment segment, uint32_t qubits, unsigned max_selectors, uint64_t& live) {
  return Scheduler(std::move(segment), qubits, max_selectors, live).run();
}

}  // namespace ketseal
