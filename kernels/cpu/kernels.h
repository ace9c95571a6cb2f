#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/cpu/steps.h"
#include "oplog/probe.h"
#include "support/wide.h"

namespace ketseal::cpu {

constexpr unsigned kMaxBlockQubits = 11;
// A piece is the amplitudes that differ only in this many lowest qubits. It lies in one run of memory.
constexpr unsigned kPieceQubits = 10;

// Cache lines that will be needed next, to be asked for a few at a time while the kernels compute.
struct Prefetch {
  const std::byte* base = nullptr;
  std::span<const size_t> lines;
  size_t per_step = 0;
};

struct Block {
  std::byte* base = nullptr;     // Where its first amplitude is stored.
  std::span<const size_t> rows;  // Where each row is stored, from there.

  uint64_t index = 0;  // Of its first amplitude.
};

// Two pieces of a state, each of `amplitudes` in a row. Index i of `piece` meets index i ^ flips of
// `partner`.
struct PiecePair {
  const std::byte* piece = nullptr;
  const std::byte* partner = nullptr;
  uint32_t amplitudes = 0;
  uint32_t flips = 0;
  bool imaginary = false;  // Which part of conj(partner) * piece is wanted.
};

constexpr size_t kHashLanes = 16;
using LeafHashes = std::array<std::array<uint32_t, kHashLanes>, 8>;  // By word of the digest, then by leaf.

// What one instruction set offers at one width.
struct Kernels {
  // Gives the number of steps before the first that overflows; all of them if none does.
  size_t (*run_block)(std::span<const Step> steps, const Block& block, Prefetch& prefetch);
  // For each of `signs`, the sum over i of the pair's product, negated where i & signs has odd parity.
  void (*signed_sums)(const PiecePair& pair, std::span<const uint32_t> signs, std::span<Wide> sums);
  // Amplitudes lie in `runs` runs of `length`, each a gap of `length` from the next. Those at `kept` go to
  // `destination`, shifted left, and those at `cleared` become 0.
  void (*collapse)(const std::byte* kept, std::byte* destination, std::byte* cleared, size_t length,
                   size_t runs, unsigned shift);
};

struct FrameKernels;
struct TemperKernels;

struct InstructionSet {
  std::string_view name;
  unsigned lane_qubits = 0;
  unsigned max_chain = 1;
  bool fuses = false;  // It has a fused multiply-add, and so uses fx64_fused and fx64_single.
  Kernels narrow;
  Kernels wide;
  std::vector<Int128> (*answer)(Routine routine, std::span<const Operands> cases);
  // Each leaf is the pieces at these offsets from its start. Null where the vectors are too short to gain.
  LeafHashes (*hash_leaves)(const std::array<const std::byte*, kHashLanes>& leaves,
                            std::span<const size_t> pieces, size_t piece_bytes);
  const FrameKernels* frames = nullptr;
  const TemperKernels* temper = nullptr;
};

// Those that this processor runs, fastest first.
std::vector<InstructionSet> instruction_sets();

}  // namespace ketseal::cpu
