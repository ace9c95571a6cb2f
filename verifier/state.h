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

// The reference's state, and what is read from it exactly. Part is int32_t or int64_t.
namespace ketseal::verifier {

template <class Part>
struct Amplitude {
  Part re = 0;
  Part im = 0;
};

template <class Part>
struct State {
  static constexpr unsigned kWidth = 8 * sizeof(Part);

  std::vector<Amplitude<Part>> amplitudes;
  unsigned threads = 1;

  uint64_t size() const { return amplitudes.size(); }
  void restart(uint32_t qubits) {
    amplitudes.assign(bit(qubits), {});
    amplitudes[0].re = Part{1} << (kWidth - 2);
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

// The sum of term(index) over the state's indices.
template <class Part, class Term>
Wide sum_over(const State<Part>& state, const Term& term) {
  std::vector<Wide> sums((state.size() + kChunk - 1) / kChunk);
  in_chunks(state.size(), state.threads, [&](uint64_t first, uint64_t last) {
    Wide sum;
    for (uint64_t index = first; index < last; ++index) sum += term(index);
    sums[first / kChunk] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), Wide());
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
  return sum_over(state, [&](uint64_t index) { return weight_of(state.amplitudes[index]); });
}

// The sum over i of Re(conj(b) * a * i^quarter_turns), where a stands at index i and b at i ^ flips.
template <class Part>
Wide term_sum(const State<Part>& state, PauliString string) {
  return sum_over(state, [&](uint64_t index) {
    const Amplitude<Part> a = state.amplitudes[index], b = state.amplitudes[index ^ string.flips];
    const unsigned quarter_turns =
        count_bits(string.flips & string.signs) + 2 * count_bits(index & string.signs);
    const Wide value = quarter_turns % 2 == 0 ? product(b.re, a.re) + product(b.im, a.im)
                                              : product(b.im, a.re) - product(b.re, a.im);
    return quarter_turns % 4 < 2 ? value : -value;
  });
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
  return to_hex(tree_root(leaves));
}

}  // namespace ketseal::verifier
