#include "engine/cpu/storage.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

Addressing::Addressing(const Header& header) : qubits_(std::max(header.qubits, kMaxLaneQubits)) {
  strides_[0] = header.amplitude_bytes();
  for (unsigned qubit = 1; qubit <= qubits_; ++qubit) {
    // The early gaps come often and stay short. The later ones only have to be irregular.
    const size_t gap = qubit < kPieceQubits || qubit == qubits_ ? 0
                       : qubit < kPieceQubits + 3               ? 1
                                                                : 4 + qubit * qubit % 11;
    strides_.at(qubit) = 2 * strides_.at(qubit - 1) + gap * sizeof(Line);
  }
}

size_t Addressing::offset(uint64_t index) const {
  size_t offset = 0;
  for (; index != 0; index &= index - 1) offset += strides_[lowest_bit(index)];
  return offset;
}

std::vector<size_t> Addressing::offsets(uint64_t qubits) const {
  std::vector<size_t> offsets(bit(count_bits(qubits)));
  for (size_t known = 1; qubits != 0; qubits &= qubits - 1, known *= 2) {
    for (size_t k = 0; k < known; ++k) offsets[known + k] = offsets[k] + strides_[lowest_bit(qubits)];
  }
  return offsets;
}

void Storage::Unmap::operator()(void* mapping) const {
  munmap(mapping, bytes);
}

Storage::Storage(size_t bytes, unsigned threads) : mapping_(nullptr, Unmap{0}) {
  const size_t alignment = bytes >= kHugePage / 2 ? kHugePage : kPage;
  const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  size_t mapped = rounded + alignment - kPage;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (alignment == kPage ? MAP_POPULATE : 0);
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) {
    throw Error(ErrorKind::memory,
                fmt::format("the system refused {} for the state", format_bytes(static_cast<double>(bytes))));
  }
  mapping_ = {start, Unmap{mapped}};
  data_ = static_cast<std::byte*>(std::align(alignment, rounded, start, mapped));
  if (alignment == kPage) return;
  madvise(data_, rounded, MADV_HUGEPAGE);
  // A page that is read before it is written would be split into small ones.
  parallel_for(rounded / kHugePage, threads,
               [&](uint64_t page, unsigned) { data_[page * kHugePage] = std::byte{0}; });
}

}  // namespace ketseal::cpu
