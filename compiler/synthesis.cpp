#include "compiler/synthesis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/matrix.h"
#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"

// Both kinds are taken apart by rotations of two rows, and the circuit undoes these.
namespace ketseal {
namespace {

// At least the distance from 1 of the norm of numbers that were divided by their computed norm.
constexpr double kNormError = 0x1p-50;
// At least the Frobenius norm of the rounding error in turning two rows of a near-unitary matrix.
constexpr double kTurnError = 0x1p-48;
// An entry whose squared size is below this is left where it is, and counts as error.
constexpr double kNegligible = 0x1p-104;
constexpr double kLargestDistance = 1e-3;

// The unitary whose first column is (a, b), scaled to norm 1.
struct Rotation {
  Complex a, b;

  static Rotation onto(Complex a, Complex b) {
    const double norm = std::sqrt(squared_size(a) + squared_size(b));
    return {a / norm, b / norm};
  }

  std::vector<Complex> matrix() const { return {a, -std::conj(b), b, std::conj(a)}; }

  void undo(Complex& first, Complex& second) const {
    const Complex kept = times(std::conj(a), first) + times(std::conj(b), second);
    second = times(a, second) - times(b, first);
    first = kept;
  }
};

Complex direction_of(Complex z) {
  return z / std::sqrt(squared_size(z));
}

void require_size(size_t numbers, size_t qubits, size_t axes, size_t limit, std::string_view what) {
  if (qubits > limit) {
    throw Error(ErrorKind::limit,
                fmt::format("{} on {} qubits is past the limit of {}", what, qubits, limit));
  }
  if (const uint64_t expected = bit(qubits * axes); numbers != expected) {
    throw Error(ErrorKind::input, fmt::format("found {} numbers for {} on {} qubits, expected {}", numbers,
                                              what, qubits, expected));
  }
}

// Nothing exact is nearer to the input than the ideal is, so the ideal is within twice this of the circuit.
double distance_to_input(double residual_squares, size_t roundings, std::string_view complaint) {
  const double distance = 1.01 * std::sqrt(residual_squares) + static_cast<double>(roundings) * kTurnError;
  if (distance <= kLargestDistance) return distance;
  throw Error(ErrorKind::input, fmt::format("{}, to within {}", complaint, kLargestDistance));
}

std::vector<Qubit> qubits_in(uint64_t mask, std::span<const Qubit> qubits) {
  std::vector<Qubit> chosen;
  for (; mask != 0; mask &= mask - 1) chosen.push_back(qubits[lowest_bit(mask)]);
  return chosen;
}

// Neighbours in this order differ in one bit.
size_t gray(size_t place) {
  return place ^ (place >> 1);
}

// A 2x2 matrix on the indices gray(place - 1) and gray(place).
struct TwoLevel {
  size_t place;
  std::vector<Complex> matrix;
};

// Leaves the matrix diagonal, if it is unitary. Gives the rotations that bring it back, the last to act
// first.
std::vector<TwoLevel> eliminate(std::vector<Complex>& matrix, size_t side) {
  std::vector<TwoLevel> rotations;
  for (size_t done = 0; done + 1 < side; ++done) {
    for (size_t place = side - 1; place > done; --place) {
      const std::span<Complex> kept(&matrix[gray(place - 1) * side], side),
          cleared(&matrix[gray(place) * side], side);
      if (!(squared_size(cleared[gray(done)]) > kNegligible)) continue;
      const Rotation rotation = Rotation::onto(kept[gray(done)], cleared[gray(done)]);
      for (size_t column = 0; column < side; ++column) rotation.undo(kept[column], cleared[column]);
      rotations.push_back({place, rotation.matrix()});
    }
  }
  return rotations;
}

// A control acts on 1, so a qubit stays flipped for as long as the indices have 0 there.
std::vector<Unitary> gates_for(std::vector<TwoLevel> steps, std::span<const Qubit> qubits) {
  std::vector<Unitary> gates;
  uint64_t flipped = 0;
  const auto flip = [&](uint64_t mask) {
    for (const Qubit qubit : qubits_in(mask, qubits)) gates.push_back({{qubit}, {}, {0, 1, 1, 0}});
    flipped ^= mask;
  };
  for (auto& [place, matrix] : steps) {
    const unsigned target = lowest_bit(place);
    const uint64_t controls = low_bits(qubits.size()) & ~bit(target), first = gray(place - 1);
    flip(~(first ^ flipped) & controls);
    if (((first ^ flipped) & bit(target)) != 0) std::ranges::reverse(matrix);
    gates.push_back({{qubits[target]}, qubits_in(controls, qubits), std::move(matrix), kNormError});
  }
  flip(flipped);
  return gates;
}

}  // namespace

std::vector<Unitary> synthesize_matrix(std::vector<Complex> matrix, std::span<const Qubit> qubits,
                                       double doubt) {
  require_size(matrix.size(), qubits.size(), 2, kMatrixQubits, "a matrix");
  const size_t side = bit(qubits.size());
  std::vector<Complex> rest = matrix, phases(side);
  std::vector<TwoLevel> steps = eliminate(rest, side);
  for (size_t k = 0; k < side; ++k) {
    phases[k] = direction_of(rest[k * side + k]);
    rest[k * side + k] -= phases[k];
  }
  double squares = 0;
  for (const Complex entry : rest) squares += squared_size(entry);
  const double distance = distance_to_input(squares, steps.size() + 1, "the matrix is not unitary");
  if (qubits.size() <= limits::kTargets) {
    return {{{qubits.begin(), qubits.end()}, {}, std::move(matrix), distance + doubt}};
  }

  for (size_t place = 1; place < side; place += 2) {
    const Complex first = phases[gray(place - 1)], second = phases[gray(place)];
    if (first != 1.0 || second != 1.0) steps.push_back({place, {first, 0, 0, second}});
  }
  std::ranges::reverse(steps);
  std::vector<Unitary> gates = gates_for(std::move(steps), qubits);
  gates.push_back({.matrix = {1}, .error = 2 * distance + doubt});
  return gates;
}

// Clears one qubit after another. The rotation of a pair is controlled only by the pair's set bits, which
// needs no flips: the other pairs that it turns all come later.
std::vector<Unitary> synthesize_state(std::vector<Complex> amplitudes, std::span<const Qubit> qubits) {
  require_size(amplitudes.size(), qubits.size(), 1, kStateQubits, "a state");
  std::vector<Unitary> gates;
  double squares = 0;
  for (; !qubits.empty(); qubits = qubits.subspan(1)) {
    const size_t pairs = amplitudes.size() / 2;
    for (size_t pair = 0; pair < pairs; ++pair) {
      if (!(squared_size(amplitudes[2 * pair + 1]) > kNegligible)) continue;
      const Rotation rotation = Rotation::onto(amplitudes[2 * pair], amplitudes[2 * pair + 1]);
      for (size_t turned = pair; turned < pairs; turned = (turned + 1) | pair) {
        rotation.undo(amplitudes[2 * turned], amplitudes[2 * turned + 1]);
      }
      gates.push_back({{qubits[0]}, qubits_in(2 * pair, qubits), rotation.matrix(), kNormError});
    }
    for (size_t pair = 0; pair < pairs; ++pair) {
      squares += squared_size(amplitudes[2 * pair + 1]);
      amplitudes[pair] = amplitudes[2 * pair];
    }
    amplitudes.resize(pairs);
  }
  const Complex phase = direction_of(amplitudes[0]);
  squares += squared_size(amplitudes[0] - phase);
  const double distance = distance_to_input(squares, gates.size() + 1, "the state's norm is not 1");
  gates.push_back({.matrix = {phase}, .error = 2 * distance + kNormError});
  std::ranges::reverse(gates);
  return gates;
}

}  // namespace ketseal
