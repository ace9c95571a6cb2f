#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/cpu/kernels.h"
#include "oplog/oplog.h"

namespace ketseal::cpu {

// Where amplitudes lie in memory. Each piece is one run, and small gaps between pieces keep the rows of a
// block, which would otherwise lie powers of two apart, from sharing a few cache sets.
class Addressing {
 public:
  explicit Addressing(const Header& header);

  // A state narrower than a vector gets more qubits, which stay 0.
  unsigned qubits() const { return qubits_; }
  unsigned piece_qubits() const { return std::min(qubits_, kPieceQubits); }
  size_t piece_bytes() const { return strides_[0] << piece_qubits(); }
  size_t bytes() const { return strides_.at(qubits_); }
  // Offsets add up: that of i | j is the sum of theirs, if they share no bit.
  size_t offset(uint64_t index) const;
  // Of each index within `qubits`, in rising order.
  std::vector<size_t> offsets(uint64_t qubits) const;

 private:
  unsigned qubits_;
  std::array<size_t, 64> strides_{};
};

// Zeroed memory, on huge pages where the system has them.
class Storage {
 public:
  Storage(size_t bytes, unsigned threads);
  std::byte* data() const { return data_; }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(void* mapping) const;
  };
  std::unique_ptr<void, Unmap> mapping_;
  std::byte* data_ = nullptr;
};

}  // namespace ketseal::cpu
