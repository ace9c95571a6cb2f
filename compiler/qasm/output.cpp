#include "compiler/qasm/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "compiler/qasm/limits.h"
#include "compiler/qasm/scratch.h"
#include "oplog/limits.h"
#include "support/error.h"

namespace ketseal::qasm {

void Output::require_room(double instructions) const {
  if (static_cast<double>(weight_) + instructions > static_cast<double>(kMaxInstructions)) {
    throw Error(ErrorKind::limit, fmt::format("the program expands to more than the limit of {} instructions",
                                              kMaxInstructions));
  }
}

void Output::count(const Instruction& instruction) {
  // About as many as take the memory of a plain gate.
  constexpr size_t kControlsPerUnit = 64, kTokensPerUnit = 16;
  size_t weight = 1;
  if (const auto* gate = std::get_if<Unitary>(&instruction)) {
    weight += gate->controls.size() / kControlsPerUnit;
  } else if (const auto* measure = std::get_if<Measure>(&instruction)) {
    has_classical_ = has_classical_ || measure->bit >= kFirstScratchBit;
  } else if (!std::holds_alternative<Reset>(instruction)) {
    has_classical_ = true;
    if (const auto* set = std::get_if<Set>(&instruction)) weight += set->value.size() / kTokensPerUnit;
    if (const auto* branch = std::get_if<If>(&instruction)) weight += branch->test.size() / kTokensPerUnit;
  }
  require_room(static_cast<double>(weight));
  weight_ += weight;
  ++position_;
}

void Output::add(Instruction instruction) {
  count(instruction);
  if (is_whole()) instructions_.push_back(std::move(instruction));
}

void Output::insert(uint64_t position, std::vector<Instruction> instructions) {
  for (const Instruction& instruction : instructions) count(instruction);
  if (!is_whole()) return;
  instructions_.insert(instructions_.begin() + static_cast<ptrdiff_t>(position),
                       std::make_move_iterator(instructions.begin()),
                       std::make_move_iterator(instructions.end()));
}

void Output::truncate(uint64_t position) {
  position_ = position;
  if (is_whole()) instructions_.resize(position);
}

uint32_t Output::new_loop(uint32_t limit) {
  loop_limits_.push_back(limit);
  return static_cast<uint32_t>(loop_limits_.size() - 1);
}

void Output::resolve_loops() {
  std::vector<bool> block_is_loop;
  std::vector<uint32_t> loops;
  for (Instruction& instruction : instructions_) {
    if (auto* loop = std::get_if<Loop>(&instruction)) {
      block_is_loop.push_back(true);
      loops.push_back(loop->limit);
      loop->limit = loop_limits_[loop->limit];
    } else if (auto* jump = std::get_if<Break>(&instruction)) {
      jump->loops = static_cast<uint32_t>(loops.end() - std::ranges::find(loops, jump->loops));
    } else if (std::holds_alternative<If>(instruction)) {
      block_is_loop.push_back(false);
    } else if (std::holds_alternative<End>(instruction)) {
      if (block_is_loop.back()) loops.pop_back();
      block_is_loop.pop_back();
    }
    if (block_is_loop.size() > limits::kBlockDepth) {
      throw Error(ErrorKind::limit,
                  fmt::format("blocks that depend on a measurement nest deeper than the limit of {}",
                              limits::kBlockDepth));
    }
  }
}

Circuit Output::finish(uint32_t qubits, std::vector<Register> registers) && {
  if (has_classical_) resolve_loops();
  Circuit circuit{
      .qubits = qubits, .registers = std::move(registers), .instructions = std::move(instructions_)};
  if (has_classical_) settle_scratch_bits(circuit);
  return circuit;
}

}  // namespace ketseal::qasm
