#include "compiler/final_measurements.h"

#include <algorithm>

namespace ketseal {
namespace {

// Visits instructions from the last to the first, and tells of each whether it is final.
class LaterUses {
 public:
  explicit LaterUses(const Circuit& circuit) : qubits_(circuit.qubits) {
    for (const Register& one_register : circuit.registers) register_bits_ += one_register.bits;
    bits_.resize(register_bits_ + circuit.scratch_bits);
  }

  bool operator()(const Measure& measure) {
    if (depth_ == 0 && measure.bit < register_bits_ && !qubits_[measure.qubit] && !bits_[measure.bit])
      return true;
    qubits_[measure.qubit] = true;
    bits_[measure.bit] = true;
    return false;
  }

  template <class Other>
  bool operator()(const Other& instruction) {
    note(instruction);
    return false;
  }

 private:
  void note(const Unitary& gate) {
    for (const Qubit qubit : gate.targets) qubits_[qubit] = true;
    for (const Qubit qubit : gate.controls) qubits_[qubit] = true;
  }
  void note(const Reset& reset) { qubits_[reset.qubit] = true; }
  void note(BitRange range) { std::fill_n(bits_.begin() + range.first, range.count, true); }
  void note(const Expression& expression) {
    for (const Token& token : expression) {
      if (const auto* range = std::get_if<BitRange>(&token)) note(*range);
    }
  }
  void note(const Set& set) {
    note(set.bits);
    note(set.value);
  }
  void note(const If& branch) {
    note(branch.test);
    --depth_;
  }
  void note(const Loop& /*loop*/) { --depth_; }
  void note(const End& /*end*/) { ++depth_; }
  void note(const Else& /*divider*/) {}
  void note(const Break& /*leave*/) {}

  std::vector<bool> qubits_, bits_;
  uint32_t register_bits_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

std::vector<bool> find_final_measurements(const Circuit& circuit) {
  std::vector<bool> is_final(circuit.instructions.size());
  LaterUses later(circuit);
  for (size_t k = is_final.size(); k-- > 0;) is_final[k] = std::visit(later, circuit.instructions[k]);
  return is_final;
}

}  // namespace ketseal
