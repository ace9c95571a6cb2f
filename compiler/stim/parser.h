#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/stim/gates.h"
#include "support/error.h"

namespace ketseal::stim {

struct Target {
  TargetKind kind = kQubit;
  Pauli pauli = Pauli::i;
  bool inverted = false;
  bool joined = false;  // A '*' joins it to the one before.
  uint32_t value = 0;   // A qubit, a sweep bit, or how far back a record is.
  uint32_t offset = 0;  // In the text.
};

struct Instruction {
  const Gate* gate = nullptr;  // Null for the '}' that ends a block.
  std::vector<double> arguments;
  std::vector<Target> targets;
  uint64_t repeats = 0;  // Of a block that starts here.
  uint32_t offset = 0;
};

// Gives a circuit's instructions one at a time, each held to its gate's record. Tags are checked and dropped.
class Parser {
 public:
  // The text must outlive it.
  Parser(std::string_view text, std::string name);

  // Null at the end. The instruction lasts until the next call.
  const Instruction* next();
  Error error(size_t offset, const std::string& message, ErrorKind kind = ErrorKind::input) const;
  // "found <the word there>, expected <expected>".
  Error unexpected(size_t offset, std::string_view expected) const;

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  bool take(char byte);
  bool take(std::string_view word);
  bool skip_spaces();
  void skip_to_instruction();

  void read_name();
  void skip_tag();
  void read_arguments();
  double read_real();
  uint64_t read_integer(uint64_t highest, std::string_view what);
  void read_block_start();
  void read_targets();
  Target read_target();

  void check_arguments() const;
  void check_pairs() const;

  std::string_view text_;
  std::string name_;
  size_t at_ = 0;
  Instruction instruction_;
};

}  // namespace ketseal::stim
