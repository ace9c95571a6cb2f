#include "compiler/qasm/power.h"

#include <algorithm>
#include <cmath>

#include "compiler/phase.h"
#include "oplog/limits.h"
#include "support/bits.h"

namespace ketseal::qasm {
namespace {

// At least the Frobenius norm of the rounding error of one product of two nearly unitary 4x4 matrices.
constexpr double kProductRounding = 0x1p-48;
constexpr double kMinusOneTolerance = 0x1p-40;

// Row by row, with a side of 1, 2 or 4.
using Matrix = std::vector<Complex>;

size_t side_of(const Matrix& m) {
  return m.size() == 16 ? 4 : m.size() == 4 ? 2 : 1;
}

double modulus(Complex z) {
  return std::sqrt(z.real() * z.real() + z.imag() * z.imag());
}

Matrix identity(size_t side) {
  Matrix m(side * side);
  for (size_t k = 0; k < side; ++k) m[k * side + k] = 1;
  return m;
}

Matrix adjoint(const Matrix& m) {
  const size_t side = side_of(m);
  Matrix result(m.size());
  for (size_t k = 0; k < m.size(); ++k) result[k % side * side + k / side] = std::conj(m[k]) + Complex(0, 0);
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  const size_t side = side_of(a);
  Matrix result(a.size());
  for (size_t k = 0; k < a.size(); ++k) {
    for (size_t n = 0; n < side; ++n) result[k] += a[k / side * side + n] * b[n * side + k % side];
  }
  return result;
}

// In the Frobenius norm.
double distance(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (size_t k = 0; k < a.size(); ++k) sum += modulus(a[k] - b[k]) * modulus(a[k] - b[k]);
  return std::sqrt(sum);
}

// Such a factor only moves entries about and changes their signs, so the product is not rounded.
bool only_permutes(const Matrix& m) {
  const auto units = std::ranges::count_if(
      m, [](Complex z) { return z == 1.0 || z == -1.0 || z == Complex(0, 1) || z == Complex(0, -1); });
  return static_cast<size_t>(units) == side_of(m) && units + std::ranges::count(m, 0.0) == std::ssize(m);
}

void append(Unitary& gate, const Matrix& next, double error) {
  const double rounding = only_permutes(gate.matrix) || only_permutes(next) ? 0 : kProductRounding;
  gate.error = (gate.error + error + (rounding + gate.error * error)) * (1 + 0x1p-50) +
               rounding * (gate.error + error + gate.error * error);
  gate.matrix = product(next, gate.matrix);
}

// The gate's matrix on `qubits`, among which its other controls are left out.
Matrix widened(const Unitary& gate, const std::vector<Qubit>& qubits) {
  std::vector<uint32_t> targets;
  uint64_t controls = 0;
  for (const Qubit target : gate.targets) {
    targets.push_back(static_cast<uint32_t>(std::ranges::find(qubits, target) - qubits.begin()));
  }
  for (unsigned k = 0; k < qubits.size(); ++k) {
    if (std::ranges::count(gate.controls, qubits[k]) != 0) controls |= bit(k);
  }
  const size_t side = size_t{1} << qubits.size();
  Matrix result = identity(side);
  for (size_t k = 0; k < result.size(); ++k) {
    const size_t row = k / side, column = k % side;
    if ((row & controls) != controls || ((row ^ column) & ~mask_of(targets)) != 0) continue;
    result[k] = gate.matrix[gather(row, targets) * side_of(gate.matrix) + gather(column, targets)];
  }
  return result;
}

// The columns of the result are eigenvectors of a Hermitian matrix, by Jacobi's rotations.
Matrix eigenvectors(Matrix hermitian) {
  constexpr int kSweeps = 10;
  const size_t side = side_of(hermitian);
  Matrix vectors = identity(side);
  for (size_t step = 0; step < kSweeps * hermitian.size(); ++step) {
    const size_t p = step / side % side, q = step % side;
    const double size = modulus(hermitian[p * side + q]);
    if (p >= q || size < 0x1p-56) continue;
    const Complex direction = hermitian[p * side + q] / size;
    const double ratio = (hermitian[q * side + q] - hermitian[p * side + p]).real() / (2 * size);
    const double tangent = (ratio < 0 ? -1 : 1) / (std::abs(ratio) + std::sqrt(1 + ratio * ratio));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    Matrix rotation = identity(side);
    rotation[p * side + p] = rotation[q * side + q] = cosine;
    rotation[p * side + q] = direction * (tangent * cosine);
    rotation[q * side + p] = -std::conj(rotation[p * side + q]);
    hermitian = product(adjoint(rotation), product(hermitian, rotation));
    vectors = product(vectors, rotation);
  }
  return vectors;
}

Matrix diagonal_of(const Matrix& m) {
  Matrix result(m.size());
  for (size_t k = 0; k < m.size(); k += side_of(m) + 1) result[k] = m[k];
  return result;
}

// A unitary shares its eigenvectors with the Hermitian part of any multiple of it, unless that part merges
// two eigenvalues. Four eigenvalues have six pairs, so one of seven directions keeps them all apart.
Matrix unitary_eigenvectors(const Matrix& m) {
  const Matrix inverse = adjoint(m);
  Matrix best;
  double least = HUGE_VAL;
  Complex direction = 1;
  for (int attempt = 0; attempt < 7 && least > kProductRounding; ++attempt) {
    direction *= Complex(0.9, 0.4359);
    Matrix hermitian(m.size());
    for (size_t k = 0; k < m.size(); ++k) hermitian[k] = direction * m[k] + std::conj(direction) * inverse[k];
    Matrix vectors = eigenvectors(std::move(hermitian));
    const Matrix turned = product(adjoint(vectors), product(m, vectors));
    const double residual = distance(turned, diagonal_of(turned));
    if (best.empty() || residual < least) {
      least = residual;
      best = std::move(vectors);
    }
  }
  return best;
}

// How much the power can magnify a change of `doubt` in the eigenvalues, which are on the diagonal. It is
// steep only between two eigenvalues that face each other across the cut at -1.
double steepness(const Matrix& values, const std::vector<double>& angles, double exponent, double doubt) {
  const size_t stride = angles.size() + 1;
  double result = std::abs(exponent) * 2;
  for (size_t a = 0; a < angles.size(); ++a) {
    for (size_t b = 0; b < angles.size(); ++b) {
      if (angles[a] - angles[b] < 3) continue;
      const double gap = modulus(values[a * stride] - values[b * stride]) - doubt;
      result = std::max(result, 2 / std::max(gap, 0x1p-60));
    }
  }
  return result;
}

// Makes exact what is within rounding of 0, a half or 1, as in the square roots of Pauli gates.
double snapped(double part) {
  for (const double exact : {0.0, 0.5, -0.5, 1.0, -1.0}) {
    if (std::abs(part - exact) < kProductRounding) return exact;
  }
  return part;
}

}  // namespace

void invert(std::vector<Unitary>& gates) {
  std::ranges::reverse(gates);
  for (Unitary& gate : gates) gate.matrix = adjoint(gate.matrix);
}

std::optional<Unitary> as_one_gate(std::span<const Unitary> gates) {
  Unitary result;
  if (!gates.empty()) result = {.controls = gates[0].controls, .line = gates[0].line};
  for (const Unitary& gate : gates) {
    if (gate.controls.size() > limits::kQubits) return std::nullopt;  // No state could hold it.
    std::erase_if(result.controls,
                  [&](Qubit qubit) { return std::ranges::count(gate.controls, qubit) == 0; });
  }
  for (const Unitary& gate : gates) {
    for (const std::vector<Qubit>* qubits : {&gate.targets, &gate.controls}) {
      for (const Qubit qubit : *qubits) {
        if (std::ranges::count(result.controls, qubit) + std::ranges::count(result.targets, qubit) != 0)
          continue;
        if (result.targets.size() == 2) return std::nullopt;
        result.targets.push_back(qubit);
      }
    }
  }
  result.matrix = identity(size_t{1} << result.targets.size());
  for (const Unitary& gate : gates) append(result, widened(gate, result.targets), gate.error);
  return result;
}

Unitary whole_power(Unitary gate, uint64_t exponent) {
  Unitary result = gate;
  result.matrix = identity(side_of(gate.matrix));
  result.error = 0;
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) append(result, gate.matrix, gate.error);
    if (exponent > 1) append(gate, gate.matrix, gate.error);
  }
  return result;
}

// The bound: for normal A and B, |f(A) - f(B)| <= L |A - B| in the Frobenius norm, where L is the steepest
// slope of f between an eigenvalue of A and one of B. A is the ideal gate, and B has the angles found here
// and the unitary nearest to the vectors found here.
Unitary principal_power(Unitary gate, const Real& exponent) {
  const size_t side = side_of(gate.matrix);
  const Matrix vectors = unitary_eigenvectors(gate.matrix), inverse = adjoint(vectors);
  Matrix values = diagonal_of(product(inverse, product(gate.matrix, vectors))), powers = values;
  std::vector<double> angles;
  double value_error = 0, power_error = 0;
  for (size_t k = 0; k < values.size(); k += side + 1) {
    const bool is_minus_one = modulus(values[k] + 1.0) < kMinusOneTolerance + 2 * gate.error;
    const Real angle = is_minus_one ? real_pi() : argument(values[k].real(), values[k].imag());
    const Approximation value = phase_of(angle), power = phase_of(angle * exponent);
    angles.push_back(to_double(angle));
    values[k] = value.value;
    powers[k] = power.value;
    value_error += value.error;
    power_error += power.error;
  }
  const double skew = distance(product(inverse, vectors), identity(side)) + kProductRounding;
  const double rebuilding = 3 * skew + 2 * kProductRounding;
  const double doubt = distance(gate.matrix, product(vectors, product(values, inverse))) + rebuilding +
                       value_error + 2 * gate.error;
  const Matrix unsnapped = product(vectors, product(powers, inverse));
  std::ranges::transform(unsnapped, gate.matrix.begin(),
                         [](Complex z) { return Complex(snapped(z.real()), snapped(z.imag())); });
  gate.error = 1.01 * (steepness(values, angles, to_double(exponent), doubt) * doubt + rebuilding +
                       power_error + distance(unsnapped, gate.matrix));
  return gate;
}

}  // namespace ketseal::qasm
