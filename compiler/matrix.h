#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "compiler/circuit.h"

// Small matrices in IEEE arithmetic alone, so that every machine compiles to the same bits.
namespace ketseal {

// Of side 2 or 4.
struct SmallMatrix {
  size_t side = 2;
  std::array<Complex, 16> cells{};

  Complex& at(size_t row, size_t column) { return cells[row * side + column]; }
  const Complex& at(size_t row, size_t column) const { return cells[row * side + column]; }
  std::span<Complex> entries() { return {cells.data(), side * side}; }
  std::span<const Complex> entries() const { return {cells.data(), side * side}; }
  // Becomes later * this.
  void follow_by(std::span<const Complex> later);
};

// At least the spectral norm of the floating-point error of one product of near-unitary matrices, by side.
constexpr double product_error(size_t side) {
  return side <= 2 ? 0x1p-49 : 0x1p-47;
}

inline Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline double squared_size(Complex z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

SmallMatrix identity(size_t side);
SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b);
bool is_diagonal(std::span<const Complex> entries, size_t side);

// The gate as a matrix in which bit k of a row's number is qubits[k]. These include all of the gate's own.
SmallMatrix embed(const Unitary& gate, std::span<const Qubit> qubits);

// Moves parts that lie within `reach` of 0, 1 or -1 onto it, and gives the Frobenius norm of the change.
double snap(std::span<Complex> entries, double reach);

// A one-qubit unitary as phase * diag(1, after) * rotation * diag(1, before). The rotation is [[c, -s], [s,
// c]] with c >= |s|, or crossed, [[c, s], [s, -c]] with s >= |c|: either is a multiple of a shear.
struct EulerForm {
  Complex phase, before, after;
  SmallMatrix rotation;
  double error = 0;
};

// No entry of the matrix is 0.
EulerForm euler_form(const SmallMatrix& matrix);

}  // namespace ketseal
