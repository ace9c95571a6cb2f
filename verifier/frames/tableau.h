#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ketseal::frames {

// A stabilizer state after Aaronson and Gottesman: n destabilizers, and then the n stabilizers that they
// anticommute with.
class PlainTableau {
 public:
  explicit PlainTableau(uint32_t qubits) : qubits_(qubits), rows_(2 * size_t{qubits}, Row(qubits)) {
    for (uint32_t q = 0; q < qubits; ++q) {
      flip(rows_[q].x, q, true);
      flip(rows_[qubits + q].z, q, true);
    }
  }

  void x(uint32_t q) {
    for (Row& row : rows_) row.negative ^= has(row.z, q);
  }

  void z(uint32_t q) {
    for (Row& row : rows_) row.negative ^= has(row.x, q);
  }

  void h(uint32_t q) {
    for (Row& row : rows_) {
      const bool x = has(row.x, q), z = has(row.z, q);
      row.negative ^= x && z;
      flip(row.x, q, x != z);
      flip(row.z, q, x != z);
    }
  }

  void s(uint32_t q) {
    for (Row& row : rows_) {
      row.negative ^= has(row.x, q) && has(row.z, q);
      flip(row.z, q, has(row.x, q));
    }
  }

  void cx(uint32_t control, uint32_t target) {
    for (Row& row : rows_) {
      const bool x = has(row.x, control), z = has(row.z, target);
      row.negative ^= x && z && has(row.x, target) == has(row.z, control);
      flip(row.x, target, x);
      flip(row.z, control, z);
    }
  }

  // In the Z basis. An outcome that would be random is 0.
  bool measure(uint32_t q) {
    for (size_t k = qubits_; k < rows_.size(); ++k) {
      if (!has(rows_[k].x, q)) continue;
      const Row pivot = rows_[k];
      for (Row& row : rows_) {
        if (has(row.x, q)) multiply(row, pivot);
      }
      rows_[k - qubits_] = pivot;
      rows_[k] = Row(qubits_);
      flip(rows_[k].z, q, true);
      return false;
    }
    Row product(qubits_);
    for (size_t k = 0; k < qubits_; ++k) {
      if (has(rows_[k].x, q)) multiply(product, rows_[qubits_ + k]);
    }
    return product.negative;
  }

 private:
  using Bits = std::vector<uint64_t>;

  // A Pauli string, with Y where both bits are set.
  struct Row {
    explicit Row(uint32_t qubits) : x((qubits + 63) / 64), z(x) {}
    Bits x, z;
    bool negative = false;
  };

  static bool has(const Bits& bits, uint32_t q) { return (bits[q / 64] >> (q % 64) & 1) != 0; }
  static void flip(Bits& bits, uint32_t q, bool wanted) { bits[q / 64] ^= uint64_t{wanted} << (q % 64); }

  // The sign is right if they commute, as stabilizers do. Y = iXZ, and moving Z past X negates.
  static void multiply(Row& row, const Row& by) {
    int quarter_turns = 0;
    for (size_t w = 0; w < row.x.size(); ++w) {
      quarter_turns += std::popcount(row.x[w] & row.z[w]) + std::popcount(by.x[w] & by.z[w]) +
                       2 * std::popcount(row.z[w] & by.x[w]);
      row.x[w] ^= by.x[w];
      row.z[w] ^= by.z[w];
      quarter_turns -= std::popcount(row.x[w] & row.z[w]);
    }
    row.negative ^= by.negative != ((quarter_turns & 2) != 0);
  }

  uint32_t qubits_;
  std::vector<Row> rows_;
};

}  // namespace ketseal::frames
