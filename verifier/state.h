#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "certs/sha256.h"
#include "oplog/observable.h"
#include "support/bits.h"
#include "support/parallel.h"
#include "support/wide.h"
#include "verifier/peers.h"

// The reference's state, and what is read from it exactly. Part is int32_t or int64_t.
namespace ketseal::verifier {

template <class Part>
struct Amplitude {
  Part re = 0;
  Part im = 0;
};

// Alone, a process holds all of the amplitudes. Peers each hold an equal slice, in their order.
template <class Part>
struct State {
  static constexpr unsigned kWidth = 8 * sizeof(Part);

  std::vector<Amplitude<Part>> amplitudes;
  unsigned threads = 1;
  Peers peers;

  uint64_t size() const { return amplitudes.size(); }
  // The index of amplitudes[0].
  uint64_t start() const { return peers.number * size(); }
  // Whether the qubit varies inside a slice. The others number the peers.
  bool holds(Qubit qubit) const { return bit(qubit) < size(); }
  void restart(uint32_t qubits) {
    amplitudes.assign(bit(qubits) / peers.count, {});
    if (start() == 0) amplitudes[0].re = Part{1} << (kWidth - 2);
  }
};

constexpr uint64_t kChunk = 1U << 14;

// Calls job(first, last) on threads, for chunks that cover the numbers below `count`.
template <class Job>
void in_chunks(uint64_t count, unsigned threads, const Job& job) {
  if (count <= kChunk) return job(uint64_t{0}, count);
  parallel_for((count + kChunk - 1) / kChunk, threads,
               [&](uint64_t chunk, unsigned) { job(chunk * kChunk, std::min(count, (chunk + 1) * kChunk)); });
}

// Swaps a qubit that the slices hold with one that numbers the peers.
template <class Part>
void swap_qubits(State<Part>& state, Qubit inner, Qubit outer) {
  const uint64_t peer = (state.start() ^ bit(outer)) / state.size(), run = bit(inner);
  // The amplitudes in which the two qubits differ are those that move.
  for (uint64_t at = (state.start() & bit(outer)) != 0 ? 0 : run; at < state.size(); at += 2 * run)
    state.peers.trade(peer, std::span(state.amplitudes).subspan(at, run));
}

// The sum of term(k) for k below `count`.
template <class Term>
Wide sum_of(uint64_t count, unsigned threads, const Term& term) {
  std::vector<Wide> sums((count + kChunk - 1) / kChunk);
  in_chunks(count, threads, [&](uint64_t first, uint64_t last) {
    Wide sum;
    for (uint64_t index = first; index < last; ++index) sum += term(index);
    sums[first / kChunk] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), Wide());
}

// The sum of term(index, amplitude) over the whole state.
template <class Part, class Term>
Wide sum_over(const State<Part>& state, const Term& term) {
  return state.peers.sum(sum_of(state.size(), state.threads,
                                [&](uint64_t at) { return term(state.start() + at, state.amplitudes[at]); }));
}

inline Wide product(int64_t a, int64_t b) {
  return Int128{a} * b;
}

template <class Part>
Wide weight_of(Amplitude<Part> a) {
  return product(a.re, a.re) + product(a.im, a.im);
}

template <class Part>
Wide total_weight(const State<Part>& state) {
  return sum_over(state, [](uint64_t, Amplitude<Part> a) { return weight_of(a); });
}

// The sum over i of Re(conj(b) * a * i^quarter_turns), where a stands at index i and b at i ^ flips. It goes
// block by block, since the block with the b's may have to be borrowed from a peer.
template <class Part>
Wide term_sum(const State<Part>& state, PauliString string) {
  const uint64_t peer = (state.start() ^ string.flips) / state.size();
  const uint64_t block = std::min(state.size(), 64 * kChunk);
  std::vector<Amplitude<Part>> borrowed;
  Wide sum;
  for (uint64_t first = 0; first < state.size(); first += block) {
    const uint64_t first_flipped = (first ^ string.flips) % state.size() / block * block;
    std::span<const Amplitude<Part>> flipped = std::span(state.amplitudes).subspan(first_flipped, block);
    if (peer != state.peers.number) {
      borrowed.assign(flipped.begin(), flipped.end());
      state.peers.trade(peer, std::span(borrowed));
      flipped = borrowed;
    }
    sum += sum_of(block, state.threads, [&](uint64_t k) {
      const uint64_t index = state.start() + first + k;
      const Amplitude<Part> a = state.amplitudes[first + k], b = flipped[(k ^ string.flips) & (block - 1)];
      const unsigned quarter_turns =
          count_bits(string.flips & string.signs) + 2 * count_bits(index & string.signs);
      const Wide value = quarter_turns % 2 == 0 ? product(b.re, a.re) + product(b.im, a.im)
                                                : product(b.im, a.re) - product(b.re, a.im);
      return quarter_turns % 4 < 2 ? value : -value;
    });
  }
  return state.peers.sum(sum);
}

template <class Part>
Amplitude<Part> amplitude_at(const State<Part>& state, uint64_t index) {
  return state.peers.gather(std::vector{state.amplitudes[index % state.size()]})[index / state.size()];
}

template <class Part>
std::string state_digest(const State<Part>& state) {
  static_assert(std::endian::native == std::endian::little, "the digest is over little-endian parts");
  const std::span<const std::byte> bytes = std::as_bytes(std::span(state.amplitudes));
  const size_t leaf_bytes = std::min<size_t>(bytes.size(), 65536);
  std::vector<Digest> leaves(bytes.size() / leaf_bytes);
  parallel_for(leaves.size(), state.threads, [&](uint64_t leaf, unsigned) {
    leaves[leaf] = leaf_digest(bytes.subspan(leaf * leaf_bytes, leaf_bytes));
  });
  // Slices are subtrees of one size, so the tree over their roots is the tree over all leaves.
  return to_hex(tree_root(state.peers.gather(std::vector{tree_root(leaves)})));
}

}  // namespace ketseal::verifier
