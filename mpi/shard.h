#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/device.h"
#include "engine/sampling.h"
#include "engine/shards.h"
#include "mpi/part.h"
#include "mpi/world.h"

namespace ketseal::mpi {

// What the shards on one rank have in common.
struct Site {
  World& world;
  ShardShape shape;
  Part part;
  unsigned threads = 1;

  const Header& header() const { return part.log.header; }
  // The stored index at which this rank's shards start.
  uint64_t start() const { return uint64_t{world.rank()} << shape.local_qubits; }
};

// One rank's share of one state, on that rank's device. Masks and indices are of positions, unless a method
// takes the positions of the qubits. Amplitudes are 0 unless their index lies within `live`, which includes
// the positions inside a leaf.
class Shard {
 public:
  Shard(const Site& site, std::unique_ptr<State> state) : site_(site), state_(std::move(state)) {}

  void restart();
  // Clears the 1 that a fresh state has, unless it belongs on this rank.
  void clear_unless_first();
  // Gives the lowest op that overflows here.
  std::optional<uint64_t> apply(size_t first, size_t last, uint64_t live);
  void collapse(const Collapse& collapse);
  // This rank's share of each sum. If any flips number ranks, pair_up() has been called with them.
  std::vector<Wide> term_sums(uint64_t flips, const std::vector<uint64_t>& signs);
  std::vector<Wide> leaf_weights();
  std::vector<Digest> leaf_digests();
  std::vector<std::byte> read_leaf(uint64_t leaf);
  void write_leaf(uint64_t leaf, const std::vector<std::byte>& bytes);
  std::unique_ptr<State> copy() { return state_->copy(); }
  void assign(Shard& other) { changing().assign(*other.state_); }

  // In trades.cpp. Every rank takes part in these, and they give the bytes that this one sent.

  // No two exchanges share a position.
  uint64_t exchange(const std::vector<Exchange>& exchanges, uint64_t live);
  // Brings each amplitude to the same rank as the one at index ^ flips. A second call undoes the first.
  uint64_t pair_up(uint64_t flips, uint64_t live);

  // In readings.cpp. These give op-log indices.

  Wide weight(const Positions& positions);
  // Of this rank's amplitudes alone.
  std::vector<Marginal> heaviest(const Positions& positions, uint64_t measured, uint32_t count);
  // Every rank takes part in these two.
  Digest digest(const Positions& positions);
  // For the shots that draw an index on this rank, their place among `shots` and that index.
  std::vector<std::pair<uint32_t, uint64_t>> draw_indices(const Positions& positions, uint64_t seed,
                                                          const std::vector<uint32_t>& shots);

 private:
  // The leaves at mine | k and at theirs | k trade places, for each k within `varying`.
  struct Trade {
    uint64_t mine = 0;
    uint64_t theirs = 0;
    uint64_t varying = 0;
  };

  State& changing();
  // The position that pair_up() makes stand for the flips that number ranks.
  uint64_t pivot() const;
  // The value of the pivot in the half of the shard that pair_up() trades.
  uint64_t traded_half(uint64_t start, uint64_t flips) const;
  uint64_t trade(const Trade& trade, uint64_t live);
  // With the leaves in op-log order.
  const WeighedState& weighed(const Positions& positions);

  const Site& site_;
  std::unique_ptr<State> state_;
  std::optional<WeighedState> weighed_;
};

}  // namespace ketseal::mpi
