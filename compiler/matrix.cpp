#include "compiler/matrix.h"

#include <algorithm>
#include <cmath>

namespace ketseal {
namespace {

Complex direction(Complex z) {
  const double size = std::sqrt(squared_size(z));
  return {z.real() / size, z.imag() / size};
}

// Bit k is the bit of `number` that belongs to members[k].
size_t bits_of(size_t number, std::span<const Qubit> members, std::span<const Qubit> qubits) {
  size_t bits = 0;
  for (size_t k = 0; k < members.size(); ++k) bits |= (number >> (members[k] == qubits[0] ? 0 : 1) & 1) << k;
  return bits;
}

template <size_t kSide>
void multiply_from_left(const Complex* left, Complex* cells) {
  std::array<Complex, kSide * kSide> right;
  std::copy_n(cells, right.size(), right.begin());
  for (size_t row = 0; row < kSide; ++row) {
    std::array<Complex, kSide> sums{};
    for (size_t k = 0; k < kSide; ++k) {
      if (left[row * kSide + k] == 0.0) continue;
#pragma GCC unroll 4
      for (size_t column = 0; column < kSide; ++column)
        sums[column] += times(left[row * kSide + k], right[k * kSide + column]);
    }
    std::ranges::copy(sums, cells + row * kSide);
  }
}

}  // namespace

SmallMatrix identity(size_t side) {
  SmallMatrix matrix{side};
  for (size_t k = 0; k < side; ++k) matrix.at(k, k) = 1;
  return matrix;
}

SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
  SmallMatrix product = b;
  product.follow_by(a.entries());
  return product;
}

void SmallMatrix::follow_by(std::span<const Complex> later) {
  side == 2 ? multiply_from_left<2>(later.data(), cells.data())
            : multiply_from_left<4>(later.data(), cells.data());
}

bool is_diagonal(std::span<const Complex> entries, size_t side) {
  for (size_t k = 0; k < entries.size(); ++k) {
    if (k % (side + 1) != 0 && entries[k] != 0.0) return false;
  }
  return true;
}

SmallMatrix embed(const Unitary& gate, std::span<const Qubit> qubits) {
  SmallMatrix matrix = identity(size_t{1} << qubits.size());
  const size_t side = size_t{1} << gate.targets.size(),
               all_controls = (size_t{1} << gate.controls.size()) - 1;
  size_t targets = 0;
  for (const Qubit target : gate.targets) targets |= target == qubits[0] ? 1 : 2;
  for (size_t row = 0; row < matrix.side; ++row) {
    if (bits_of(row, gate.controls, qubits) != all_controls) continue;
    for (size_t column = 0; column < matrix.side; ++column) {
      if (((row ^ column) & ~targets) != 0) continue;
      matrix.at(row, column) =
          gate.matrix[bits_of(row, gate.targets, qubits) * side + bits_of(column, gate.targets, qubits)];
    }
  }
  return matrix;
}

double snap(std::span<Complex> entries, double reach) {
  const auto snapped = [reach](double part) {
    const double whole = part > 0.5 ? 1 : part < -0.5 ? -1 : 0;
    return std::abs(part - whole) <= reach ? whole : part;
  };
  double squares = 0;
  for (Complex& entry : entries) {
    const Complex moved(snapped(entry.real()), snapped(entry.imag()));
    squares += squared_size(moved - entry);
    entry = moved;
  }
  return std::sqrt(squares);
}

EulerForm euler_form(const SmallMatrix& matrix) {
  double c = std::sqrt(squared_size(matrix.at(0, 0))), s = std::sqrt(squared_size(matrix.at(1, 0)));
  Complex upper = direction(matrix.at(0, 0)), lower = direction(matrix.at(1, 0));
  // Signs go into the rotation where they can, so that a real gate needs no diagonals.
  const bool opposed = times(lower, std::conj(upper)).real() < 0;
  if (opposed) {
    s = -s;
    lower = -lower;
  }
  // The larger entry tells the phase more precisely.
  Complex before = c >= std::abs(s) ? times(direction(matrix.at(1, 1)), std::conj(lower))
                                    : times(direction(matrix.at(0, 1)), std::conj(opposed ? upper : -upper));
  SmallMatrix rotation{2, {c, -s, s, c}};
  // At 45 degrees either form serves, and the Hadamard gate is crossed.
  if (const double lead = std::abs(s) - c; lead > 0x1p-40 || (lead > -0x1p-40 && before.real() < 0)) {
    if (opposed) {
      c = -c;
      s = -s;
      upper = -upper;
      lower = -lower;
    }
    rotation = {2, {c, s, s, -c}};
    before = -before;
  }
  EulerForm form{upper, before, times(lower, std::conj(upper)), rotation};
  const SmallMatrix product = SmallMatrix{2, {form.phase, 0, 0, times(form.phase, form.after)}} * rotation *
                              SmallMatrix{2, {1, 0, 0, before}};
  double squares = 0;
  for (size_t k = 0; k < 4; ++k) squares += squared_size(product.cells[k] - matrix.cells[k]);
  form.error = std::sqrt(squares) + 2 * product_error(2);
  return form;
}

}  // namespace ketseal
