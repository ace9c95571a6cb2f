#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "compiler/circuit.h"

namespace ketseal::qasm {

// Until every register is declared, scratch bits are numbered from here.
constexpr uint32_t kFirstScratchBit = 1U << 30;

// The instructions so far. A few lines can ask for more than memory holds, so past `allowance` of them it
// only counts; a program that then stays within the limits is expanded again, with room for all.
class Output {
 public:
  explicit Output(uint64_t allowance) : allowance_(allowance) {}

  uint64_t position() const { return position_; }
  // The instructions made, with a long one counted as several and none taken off by truncate.
  uint64_t weight() const { return weight_; }
  bool is_whole() const { return weight_ <= allowance_; }

  void reserve(size_t instructions) { instructions_.reserve(std::min<uint64_t>(instructions, allowance_)); }
  // Throws a limit error unless this many more fit.
  void require_room(double instructions) const;
  void add(Instruction instruction);
  void insert(uint64_t position, std::vector<Instruction> instructions);
  void truncate(uint64_t position);

  // Loops may be put round instructions that are already here, so until the end a Loop and a Break both hold
  // the number that this gives.
  uint32_t new_loop(uint32_t limit);

  // Gives loops and scratch bits their final numbers, and removes stores that are not needed.
  Circuit finish(uint32_t qubits, std::vector<Register> registers) &&;

 private:
  void count(const Instruction& instruction);
  void resolve_loops();

  uint64_t allowance_;
  uint64_t position_ = 0;
  uint64_t weight_ = 0;
  bool has_classical_ = false;  // Anything but gates, resets and measurements into registers.
  std::vector<Instruction> instructions_;
  std::vector<uint32_t> loop_limits_;
};

}  // namespace ketseal::qasm
