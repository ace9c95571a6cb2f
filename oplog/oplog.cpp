#include "oplog/oplog.h"

#include <algorithm>

namespace ketseal {

uint32_t Header::register_bits() const {
  uint32_t total = 0;
  for (const Register& one_register : registers) total += one_register.bits;
  return total;
}

uint32_t Header::leaf_qubits() const {
  return std::min(qubits, width == 32 ? 13U : 12U);
}

Header plain_header(uint32_t qubits, uint32_t width) {
  Header header{.qubits = qubits, .width = width};
  for (Qubit qubit = 0; qubit < qubits; ++qubit) header.layout.emplace_back(qubit);
  return header;
}

bool is_dynamic(const Oplog& log) {
  return std::any_of(log.ops.begin(), log.ops.end(), [](const Op& op) {
    return !std::holds_alternative<Gate>(op) && !std::holds_alternative<Set>(op);
  });
}

}  // namespace ketseal
