#include "mpi/shard.h"

#include "support/bits.h"
#include "support/error.h"

namespace ketseal::mpi {

State& Shard::changing() {
  weighed_.reset();
  return *state_;
}

void Shard::restart() {
  changing().restart();
  clear_unless_first();
}

void Shard::clear_unless_first() {
  const Header& header = site_.header();
  if (site_.start() != 0) write_leaf(0, std::vector<std::byte>(header.state_bytes() / header.leaves()));
}

std::optional<uint64_t> Shard::apply(size_t first, size_t last, uint64_t live) {
  State& state = changing();
  const Part& part = site_.part;
  if ((site_.start() & ~live) != 0 || part.starts[first] == part.starts[last]) return std::nullopt;
  try {
    state.apply(part.starts[first], part.starts[last]);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::overflow || !error.op) throw;
    return part.origin_of(*error.op);
  }
  return std::nullopt;
}

void Shard::collapse(const Collapse& collapse) {
  changing().collapse(collapse);
}

// After pair_up(), the two halves of the shard hold amplitudes that the string pairs. On the shard it is then
// a string that flips the pivot, with a sign there if the two halves had opposite signs where they came from.
std::vector<Wide> Shard::term_sums(uint64_t flips, const std::vector<uint64_t>& signs) {
  const uint64_t local = low_bits(site_.shape.local_qubits), start = site_.start();
  const bool paired = (flips & ~local) != 0;
  const uint64_t halving = paired ? pivot() : 0, local_flips = (flips & local) | halving;
  // What the first amplitude's index was, and that of the first in the other half.
  uint64_t first = start, second = start;
  if (paired) {
    const uint64_t kept = start | (traded_half(start, flips) ^ halving);
    const uint64_t fetched = kept ^ (flips & (~local | halving));
    first = (kept & halving) == 0 ? kept : fetched;
    second = kept ^ fetched ^ first;
  }

  std::vector<uint64_t> local_signs;
  for (const uint64_t sign : signs)
    local_signs.push_back((sign & local & ~halving) | (count_bits((first ^ second) & sign) % 2 * halving));
  std::vector<Wide> sums = state_->term_sums(local_flips, local_signs);
  for (size_t k = 0; k < sums.size(); ++k) {
    // The two strings' powers of i differ by an even number.
    const unsigned quarter_turns = count_bits(flips & signs[k]) - count_bits(local_flips & local_signs[k]);
    if ((quarter_turns / 2 + count_bits(first & signs[k])) % 2 != 0) sums[k] = -sums[k];
  }
  return sums;
}

std::vector<Wide> Shard::leaf_weights() {
  return state_->leaf_weights();
}

std::vector<Digest> Shard::leaf_digests() {
  return state_->leaf_digests(site_.header(), site_.threads);
}

std::vector<std::byte> Shard::read_leaf(uint64_t leaf) {
  std::vector<std::byte> buffer;
  const std::span<const std::byte> bytes = state_->read_leaf(leaf, buffer);
  return {bytes.begin(), bytes.end()};
}

void Shard::write_leaf(uint64_t leaf, const std::vector<std::byte>& bytes) {
  changing().write_leaf(leaf, bytes);
}

}  // namespace ketseal::mpi
