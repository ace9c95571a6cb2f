#include "compiler/evolution.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/matrix.h"
#include "compiler/named_gate.h"
#include "compiler/qasm/power.h"
#include "compiler/synthesis.h"
#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal {
namespace {

// For a matrix of norm 1/2, the rest of the series is below 2^-64.
constexpr int kSeriesOrder = 16;
constexpr double kLargestError = 1e-4;

// The terms on the qubits that they use: bit k of a string is qubits[k].
struct Terms {
  std::vector<Qubit> qubits;
  std::vector<PauliString> strings;
};

Terms terms_of(const Observable& hamiltonian) {
  Terms terms;
  Header header;
  for (const PauliTerm& term : hamiltonian.terms) {
    for (const auto& [axis, qubit] : term.factors) {
      if (qubit >= header.layout.size()) header.layout.resize(qubit + 1);
      if (header.layout[qubit]) continue;
      if (terms.qubits.size() == limits::kQubits) {
        throw Error(ErrorKind::limit,
                    fmt::format("the Hamiltonian is past the limit of {} qubits", limits::kQubits));
      }
      header.layout[qubit] = terms.qubits.size();
      terms.qubits.push_back(qubit);
    }
    terms.strings.push_back(place(term, header).value_or(PauliString{}));
  }
  return terms;
}

// It is enough that a basis of their products commutes, and that has at most two strings for each qubit.
bool all_commute(std::span<const PauliString> strings) {
  std::vector<PauliString> basis;
  for (PauliString string : strings) {
    for (const PauliString& known : basis) {
      if (count_bits((string.flips & known.signs) ^ (string.signs & known.flips)) % 2 != 0) return false;
      const PauliString product{string.flips ^ known.flips, string.signs ^ known.signs};
      if (std::pair(product.flips, product.signs) < std::pair(string.flips, string.signs)) string = product;
    }
    if (string.flips != 0 || string.signs != 0) basis.push_back(string);
  }
  return true;
}

Unitary named(std::string_view name, const std::vector<Qubit>& qubits, const std::vector<Real>& angles = {}) {
  return gate_on(require_gate(name, qubits.size(), angles.size()), qubits, angles);
}

// Turns each axis into Z and gathers their parity on one qubit, rotates that, and turns back.
void add_rotation(const PauliTerm& term, double time, std::vector<Unitary>& gates) {
  const Real angle = real_of(term.coefficient) * real_of(time);
  if (term.factors.empty()) return gates.push_back(named("gphase", {}, {-angle}));
  std::vector<Unitary> turn;
  const Qubit last = term.factors.back().qubit;
  for (const auto& [axis, qubit] : term.factors) {
    if (axis != 'Z') turn.push_back(named(axis == 'X' ? "h" : "sx", {qubit}));
  }
  for (const auto& [axis, qubit] : term.factors) {
    if (qubit != last) turn.push_back(named("cx", {qubit, last}));
  }
  gates.insert(gates.end(), turn.begin(), turn.end());
  gates.push_back(named("rz", {last}, {angle + angle}));
  qasm::invert(turn);
  gates.insert(gates.end(), turn.begin(), turn.end());
}

using Matrix = std::vector<Complex>;

Matrix product(const Matrix& a, const Matrix& b, size_t side) {
  Matrix result(a.size());
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at] == 0.0) continue;
    const size_t row = at - at % side, other_row = at % side * side;
    for (size_t k = 0; k < side; ++k) result[row + k] += times(a[at], b[other_row + k]);
  }
  return result;
}

// -i * time * hamiltonian.
Matrix exponent_of(const Observable& hamiltonian, const Terms& terms, double time) {
  constexpr std::array<Complex, 4> kPowersOfI = {1, {0, 1}, -1, {0, -1}};
  const size_t side = bit(terms.qubits.size());
  Matrix exponent(side * side);
  for (size_t k = 0; k < terms.strings.size(); ++k) {
    const auto [flips, signs] = terms.strings[k];
    for (size_t column = 0; column < side; ++column) {
      const Complex unit =
          kPowersOfI.at((3 + count_bits(flips & signs) + 2 * count_bits(column & signs)) % 4);
      exponent[(column ^ flips) * side + column] += unit * (time * hamiltonian.terms[k].coefficient);
    }
  }
  return exponent;
}

// Sums the series for a short time, and squares the result up to the whole time.
std::vector<Unitary> exponentiate(const Observable& hamiltonian, const Terms& terms, double time) {
  const size_t side = bit(terms.qubits.size());
  double norm = 0;
  for (const PauliTerm& term : hamiltonian.terms) norm += std::abs(term.coefficient * time);
  // In the spectral norm, for matrices of norm 1. The series damps its errors, since the exponent's is 1/2.
  const double rounding = static_cast<double>(side * (side + 4)) * 0x1p-52;
  double error = 4 * rounding + static_cast<double>(terms.strings.size() + 4) * 0x1p-52;
  int squarings = 0;
  for (; std::ldexp(norm, -squarings) > 0.5; ++squarings) {
    error = 1.01 * (2 * error + rounding);
    if (error > kLargestError)
      throw Error(ErrorKind::input, "this evolution is too long to compute precisely");
  }

  const Matrix exponent = exponent_of(hamiltonian, terms, std::ldexp(time, -squarings));
  Matrix result(side * side);
  for (int order = kSeriesOrder + 1; order > 0; --order) {
    result = product(exponent, result, side);
    for (Complex& entry : result) entry /= order;
    for (size_t k = 0; k < side; ++k) result[k * side + k] += 1;
  }
  for (; squarings > 0; --squarings) result = product(result, result, side);
  return synthesize_matrix(std::move(result), terms.qubits, error);
}

}  // namespace

std::vector<Unitary> synthesize_evolution(const Observable& hamiltonian, double time) {
  if (!std::isfinite(time)) {
    throw Error(ErrorKind::input, fmt::format("found the time {}, expected a finite number", time));
  }
  const Terms terms = terms_of(hamiltonian);
  if (all_commute(terms.strings)) {
    std::vector<Unitary> gates;
    for (const PauliTerm& term : hamiltonian.terms) add_rotation(term, time, gates);
    return gates;
  }
  if (terms.qubits.size() <= kEvolutionQubits) return exponentiate(hamiltonian, terms, time);
  throw Error(
      ErrorKind::limit,
      fmt::format("the exact evolution under terms that do not commute is past the limit of {} qubits, with "
                  "{}; decompose or transpile the circuit to run a product formula instead",
                  kEvolutionQubits, terms.qubits.size()));
}

}  // namespace ketseal
