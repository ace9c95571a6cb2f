#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "compiler/qasm/output.h"
#include "compiler/qasm/value.h"

namespace ketseal::qasm {

// Follows the classical bits of a program through its control flow: which are known at compile time, and
// which only at run time. It emits the stores, blocks and jumps that the second kind needs, and no others.
//
// A write of a known value emits nothing and leaves the bits stale: the running program does not hold it.
// Inside a run-time block, a write to bits from outside it is always emitted. When the block closes, those
// bits become unknown, and any that were stale are stored in front of the block.
class Tracker {
 public:
  using Body = std::function<void()>;
  // A place to jump to: the end of a loop, of a trip, of a call or of the program.
  using Label = size_t;

  explicit Tracker(Output& output) : output_(output) {}

  // Each gives the first of some new bits, all 0. Scratch bits are a stack.
  uint32_t add_register(uint32_t bits);
  uint32_t allocate(uint64_t bits);
  uint32_t top() const { return top_; }
  void release(uint32_t top) { top_ = top; }

  Word read(BitRange range) const;
  void write(BitRange range, Word word);
  void measure(Qubit qubit, uint32_t bit);
  // Stores what is stale in the registers, at the end of the program.
  void flush_registers();

  void branch(const Word& test, const Body& then, const Body& otherwise = nullptr);
  // A run-time loop. The body is expanded again until what it takes as known holds on every trip.
  void repeat(uint32_t limit, const std::function<void(Label exit)>& body);

  Label open_label();
  void close_label();
  void jump(Label label);
  // After a jump, until its label or the end of its block: what is expanded now could never run.
  bool is_jumping() const { return jumping_to_.has_value(); }
  // Turns the jump in progress into an instruction, for a caller that cannot stop where it is.
  void emit_jump();
  // Whether some shots may have jumped to this label or past it.
  bool may_have_left(Label label) const { return labels_[label].may_have_left; }

 private:
  // Bit k of each field speaks of bit k of a range.
  struct Knowledge {
    uint64_t value = 0, unknown = 0, stale = 0;
  };
  struct Bank {
    std::vector<uint64_t> value, unknown, stale;
    void grow(uint32_t bits);
  };
  struct Change {
    BitRange range;
    Knowledge before;
  };
  struct OpenBlock {
    uint64_t start = 0;
    uint32_t first_local = 0;  // Bits from here on do not outlive the block.
    std::vector<Change> changes;
  };
  // It gets a Loop of one trip, for a Break to leave, only when a jump to it depends on a measurement.
  struct LabelState {
    size_t depth = 0;  // Of the blocks around it.
    uint32_t first_local = 0;
    std::optional<uint32_t> loop;
    bool repeats = false;
    bool may_have_left = false;
  };

  Knowledge get(BitRange range) const;
  void put(BitRange range, const Knowledge& knowledge);
  bool note_change(BitRange range);
  void store_stale(BitRange range, std::vector<Instruction>& stores) const;
  void open_block(Instruction opener);
  void undo_changes(std::vector<BitRange>& changed);
  void forget(const std::vector<BitRange>& changed, uint64_t start);
  void close_block(std::vector<BitRange> changed = {});
  void emit_break(Label label);

  Output& output_;
  std::array<Bank, 2> banks_;  // Registers and scratch.
  uint32_t register_bits_ = 0;
  uint32_t top_ = kFirstScratchBit;
  std::vector<OpenBlock> blocks_;
  std::vector<LabelState> labels_;
  std::optional<Label> jumping_to_;
};

}  // namespace ketseal::qasm
