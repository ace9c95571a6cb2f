#include "tests/conformance/generator.h"

#include <fmt/core.h>

#include "support/error.h"

namespace ketseal::testing {

Draft::Draft(uint32_t qubits, uint32_t width)
    : log{plain_header(qubits, width)},
      one(log.header.one()),
      highest(one - 1 + one),
      lowest(-highest - 1),
      random_(qubits + width) {}

int64_t Draft::part() {
  const int64_t drawn = static_cast<int64_t>(random_()) >> (65 - log.header.width);
  return coarse ? (drawn / (one / 16) | 1) * (one / 16) : drawn | 1;
}

Draft& Draft::add(Op op) {
  log.ops.push_back(std::move(op));
  return *this;
}

Draft& Draft::real_gate(std::vector<Qubit> targets, const std::vector<int64_t>& entries,
                        std::vector<Qubit> controls) {
  Gate gate{.targets = std::move(targets), .controls = std::move(controls)};
  for (const int64_t entry : entries) gate.entries.push_back({entry, 0});
  return add(std::move(gate));
}

Draft& Draft::spread() {
  for (Qubit qubit = 0; qubit < log.header.qubits; ++qubit) spread(qubit);
  return *this;
}

// The qubit is at 0, so the second column may be zeros, which are short.
Draft& Draft::spread(Qubit qubit) {
  const int64_t stay = one / 8 * 5 + (part() / 8 | 1);
  return add(Gate{.targets = {qubit}, .entries = {{stay, 0}, {}, {part() / 2 | 1, -stay}, {}}});
}

Draft& Draft::fill() {
  for (Qubit qubit = 0; qubit < log.header.qubits; ++qubit) real_gate({qubit}, {one, 0, one, 0});
  return *this;
}

Draft& Draft::end_run() {
  log.header.scratch_bits = 1;
  return add(Set{{0, 1}, {int64_t{0}}});
}

void Draft::finish(Vectors& vectors, const std::string& name, const std::string& catches,
                   const std::string& fault) const {
  const conformance::Case& made = vectors.emplace_back(conformance::make_case(
      fmt::format("{}/{}", name, log.header.width), catches, conformance::text_of(log), seed, shots));
  if (made.expected.fault != fault || (made.expected.results.weight == "0"))
    throw Error(ErrorKind::check, fmt::format("{} gives {}", made.name, to_json(made.expected)));
}

}  // namespace ketseal::testing
