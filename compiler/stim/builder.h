#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/stim/gates.h"
#include "compiler/stim/parser.h"
#include "oplog/frames/oplog.h"

namespace ketseal::stim {

using Targets = std::vector<uint32_t>;

// Appends the X part of the Pauli, and then its Z part, as an op's targets.
void append_pauli(Targets& targets, uint32_t qubit, Pauli pauli);

// Grows an op-log, and reports its limits at the instruction that passed them.
class Builder {
 public:
  explicit Builder(const Parser& parser) : parser_(parser) {}

  // What follows comes from the instruction at this offset.
  void move_to(uint32_t offset) { offset_ = offset; }

  // The op-log's number for a target's qubit. They are given out in order of first use.
  uint32_t qubit(const Target& target);
  // Throws unless that record exists on every trip.
  uint32_t lookback(const Target& target) const;
  uint64_t channel(frames::Channel channel);
  uint64_t observable(double index);

  // For an op that works through its targets, and so can join the one before or be left out.
  void extend(frames::Kind kind, std::span<const uint32_t> targets, uint64_t number = 0);
  void add(frames::Kind kind, std::span<const uint32_t> targets, uint64_t number = 0);
  // Follows a gate's recipe on sites of `width` qubits. Unless it has a single step, no qubit may repeat.
  void apply(std::string_view recipe, std::span<const uint32_t> sites, size_t width = 1);

  void open_block(uint64_t repeats);
  void close_block();
  frames::Oplog finish();

 private:
  struct Block {
    size_t op = 0;
    uint64_t records_before = 0;
  };

  void count(frames::Kind kind, size_t targets, uint64_t number);
  Error past_limit(uint64_t limit, std::string_view what) const;

  const Parser& parser_;
  uint32_t offset_ = 0;
  frames::Oplog log_;
  std::vector<uint32_t> offsets_;  // Of each op.
  std::unordered_map<uint32_t, uint32_t> qubits_;
  std::map<frames::Channel, uint64_t> channels_;
  std::vector<Block> blocks_;
  uint64_t records_ = 0;  // On the first trip of each open block; it stops growing past any lookback.
  uint64_t size_ = 0;
  Targets step_;
};

// Finds where an instruction's sites stop being apart, so that its steps can each take many sites.
class Run {
 public:
  bool holds(uint32_t qubit) const { return qubit < marks_.size() && marks_[qubit] == mark_; }
  void add(uint32_t qubit) {
    if (qubit >= marks_.size()) marks_.resize(2 * size_t{qubit} + 1);
    marks_[qubit] = mark_;
  }
  void clear() { ++mark_; }

 private:
  std::vector<uint64_t> marks_;
  uint64_t mark_ = 1;
};

}  // namespace ketseal::stim
