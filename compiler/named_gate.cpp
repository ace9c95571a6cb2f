#include "compiler/named_gate.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "support/error.h"
#include "support/json.h"

namespace ketseal {
namespace {

// As far as Qiskit goes in writing an angle as a fraction of pi.
constexpr double kLargestDenominator = 99;
constexpr double kLargestMultiple = 1024;
// Relative distances of a double: from a fraction that it is taken for, and from any reading of it.
constexpr double kFractionReach = 0x1p-51;
constexpr double kReadingError = 0x1p-50;

// A fraction that is so close is one of those on the way of Euclid's algorithm.
Real read_size(double size) {
  const double multiple = size / std::numbers::pi;
  double rest = multiple, denominator = 1, previous = 0;
  while (denominator <= kLargestDenominator && multiple <= kLargestMultiple) {
    const double numerator = std::round(multiple * denominator);
    if (std::abs(numerator / denominator - multiple) < kFractionReach * multiple) {
      return real_of(numerator) * real_pi() / real_of(denominator);
    }
    if (rest == std::floor(rest)) break;
    rest = 1 / (rest - std::floor(rest));
    previous = std::exchange(denominator, std::floor(rest) * denominator + previous);
  }
  return parse_real(fmt::format("{}", size));
}

Real read_angle(double angle) {
  if (!std::isfinite(angle)) {
    throw Error(ErrorKind::input, fmt::format("found the angle {}, expected a finite number", angle));
  }
  const Real size = read_size(std::abs(angle));
  return angle < 0 ? -size : size;
}

}  // namespace

const StandardGate& require_gate(std::string_view name, size_t qubits, size_t angles) {
  const StandardGate* gate = find_standard_gate(name);
  if (gate == nullptr)
    throw Error(ErrorKind::input, fmt::format("there is no gate named {}", quote_briefly(name)));
  if (qubits != gate->controls + gate->targets || angles != gate->parameters) {
    throw Error(ErrorKind::input,
                fmt::format("found {} qubits and {} angles for {}, expected {} and {}", qubits, angles, name,
                            gate->controls + gate->targets, gate->parameters));
  }
  return *gate;
}

Unitary gate_on(const StandardGate& gate, std::span<const Qubit> qubits, std::span<const Real> angles) {
  auto [entries, error] = gate.matrix(angles);
  const auto first_target = qubits.begin() + gate.controls;
  return {{first_target, qubits.end()}, {qubits.begin(), first_target}, std::move(entries), error};
}

Unitary gate_on(const StandardGate& gate, std::span<const Qubit> qubits, std::span<const double> angles) {
  std::vector<Real> read;
  for (const double angle : angles) read.push_back(read_angle(angle));
  Unitary unitary = gate_on(gate, qubits, read);
  // No matrix of the table moves faster than its angles do.
  for (const double angle : angles) unitary.error += kReadingError * std::abs(angle);
  return unitary;
}

}  // namespace ketseal
