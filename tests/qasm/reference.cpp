#include "reference.h"

#include "support/bits.h"
#include "tests/common/scratch.h"

namespace ketseal::qasm_test {
namespace {

class Machine {
 public:
  Machine(const Circuit& circuit, uint64_t qubits) : circuit_(circuit), qubits_(qubits) {
    uint32_t bits = circuit.scratch_bits;
    for (const Register& one_register : circuit.registers) bits += one_register.bits;
    words_.resize(bits / 64 + 1);
  }

  Shot run() {
    block(true);
    if (faulted_) return {"fault"};
    uint32_t next = 0;
    for (const Register& one_register : circuit_.registers) {
      if (next != 0) shot_.outcome.insert(0, 1, ' ');
      for (uint32_t k = 0; k < one_register.bits; ++k) {
        shot_.outcome.insert(0, 1, read_bits(words_, {next++}) != 0 ? '1' : '0');
      }
    }
    return shot_;
  }

 private:
  int64_t value(const Expression& expression) {
    const std::optional<int64_t> result = evaluate(expression, words_);
    faulted_ = faulted_ || !result;
    return result.value_or(0);
  }

  // Goes past the next Else or End of this depth, and says whether it was an Else.
  bool block(bool runs) {
    while (next_ < circuit_.instructions.size()) {
      const Instruction& instruction = circuit_.instructions[next_++];
      const bool active = runs && breaks_ == 0 && !faulted_;
      if (std::holds_alternative<Else>(instruction)) return true;
      if (std::holds_alternative<End>(instruction)) return false;
      if (const auto* branch = std::get_if<If>(&instruction)) {
        const bool holds = active && value(branch->test) != 0;
        if (block(holds)) block(active && !holds);
      } else if (const auto* loop = std::get_if<Loop>(&instruction)) {
        repeat(loop->limit, active);
      } else if (active) {
        step(instruction);
      }
    }
    return false;
  }

  void repeat(uint32_t limit, bool active) {
    const size_t start = next_;
    block(active);
    for (uint32_t trips = 1; active && breaks_ == 0 && !faulted_; ++trips) {
      faulted_ = trips == limit;
      next_ = start;
      block(true);
    }
    if (active && breaks_ != 0) --breaks_;
  }

  void step(const Instruction& instruction) {
    if (const auto* gate = std::get_if<Unitary>(&instruction)) {
      shot_.targets.push_back(gate->targets.at(0));
      const uint64_t controls = mask_of(gate->controls);
      if (gate->matrix[0] == 0.0 && (qubits_ & controls) == controls) qubits_ ^= bit(gate->targets[0]);
    } else if (const auto* measure = std::get_if<Measure>(&instruction)) {
      write_bits(words_, {measure->bit}, qubits_ >> measure->qubit);
    } else if (const auto* reset = std::get_if<Reset>(&instruction)) {
      qubits_ &= ~bit(reset->qubit);
    } else if (const auto* set = std::get_if<Set>(&instruction)) {
      write_bits(words_, set->bits, static_cast<uint64_t>(value(set->value)));
    } else {
      breaks_ = std::get<Break>(instruction).loops;
    }
  }

  const Circuit& circuit_;
  uint64_t qubits_;
  std::vector<uint64_t> words_;
  size_t next_ = 0;
  uint32_t breaks_ = 0;
  bool faulted_ = false;
  Shot shot_;
};

}  // namespace

Circuit read(const std::string& text, const CompileOptions& options) {
  return read_qasm({"in.qasm", text}, options);
}

std::string fault_of(const std::string& text, const CompileOptions& options) {
  return test::failure_of([&] { read(text, options); });
}

std::vector<Complex> unitary_of(const Circuit& circuit) {
  const uint64_t side = bit(circuit.qubits);
  std::vector<Complex> columns(side * side);
  for (uint64_t k = 0; k < side; ++k) columns[k * side + k] = 1;
  for (const Instruction& instruction : circuit.instructions) {
    const auto& gate = std::get<Unitary>(instruction);
    const uint64_t targets = mask_of(gate.targets), controls = mask_of(gate.controls);
    const std::vector<Complex> before = columns;
    for (uint64_t index = 0; index < columns.size(); ++index) {
      if ((index & controls) != controls) continue;
      const uint64_t row = gather(index, gate.targets) << gate.targets.size();
      columns[index] = 0;
      uint64_t part = 0;
      do {
        columns[index] += gate.matrix[row + gather(part, gate.targets)] * before[(index & ~targets) | part];
      } while ((part = next_subset(part, targets)) != 0);
    }
  }
  return columns;
}

double total_error(const Circuit& circuit) {
  double total = 0;
  for (const Instruction& instruction : circuit.instructions) total += std::get<Unitary>(instruction).error;
  return total;
}

Shot run_classically(const Circuit& circuit, uint64_t qubits) {
  return Machine(circuit, qubits).run();
}

}  // namespace ketseal::qasm_test
