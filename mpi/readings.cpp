// The digest and the shots of a state whose leaves lie in any order. No rank holds a table of all leaves.
#include <algorithm>
#include <array>
#include <functional>

#include "mpi/shard.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal::mpi {
namespace {

// A shard as it would be with its amplitudes in op-log order.
struct Sorted {
  Sorted(const Site& site, const Positions& positions) : start(gather(site.start(), positions)) {
    const unsigned leaf_qubits = site.shape.low_qubits;
    for (Qubit qubit = 0; qubit < positions.size(); ++qubit) {
      if (positions[qubit] >= site.shape.local_qubits) continue;
      qubits |= bit(qubit);
      if (qubit >= leaf_qubits) leaf_positions.push_back(positions[qubit] - leaf_qubits);
    }
  }

  uint64_t oplog_index(uint64_t index) const { return start | deposit(index, qubits); }
  uint64_t stored_leaf(uint64_t leaf) const { return positions_of(leaf, leaf_positions); }

  template <class Value>
  std::vector<Value> sort(const std::vector<Value>& by_stored_leaf) const {
    std::vector<Value> values(by_stored_leaf.size());
    for (uint64_t leaf = 0; leaf < values.size(); ++leaf) values[leaf] = by_stored_leaf[stored_leaf(leaf)];
    return values;
  }

  uint64_t start;       // The op-log index of its first amplitude.
  uint64_t qubits = 0;  // Those that vary in it.
  Positions leaf_positions;
};

// Climbs the binary tree over all leaves in op-log order, and gives the value at its root. At each level a
// rank has the nodes above its own leaves. Their siblings are either its own too, or all on one other rank.
// visit(qubit, lower) sees the children in which that qubit is 0, one for each node of the next level.
template <class Value, class Join, class Visit>
Value climb(const Site& site, const Positions& positions, std::vector<Value> nodes, const Join& join,
            const Visit& visit) {
  for (Qubit qubit = site.shape.low_qubits; qubit < positions.size(); ++qubit) {
    std::vector<Value> lower, upper;
    if (const uint64_t outer = bit(positions[qubit]) >> site.shape.local_qubits; outer != 0) {
      lower = upper = nodes;
      std::vector<Value>& theirs = (site.world.rank() & outer) != 0 ? lower : upper;
      site.world.swap_bytes(static_cast<unsigned>(site.world.rank() ^ outer),
                            std::as_writable_bytes(std::span(theirs)));
    } else {
      for (size_t k = 0; k < nodes.size(); ++k) (k % 2 == 0 ? lower : upper).push_back(nodes[k]);
    }
    visit(qubit, lower);
    nodes.resize(lower.size());
    parallel_ranges(nodes.size(), site.threads, [&](size_t first, size_t last) {
      for (size_t k = first; k < last; ++k) nodes[k] = join(lower[k], upper[k]);
    });
  }
  return nodes.front();
}

}  // namespace

const WeighedState& Shard::weighed(const Positions& positions) {
  if (weighed_) return *weighed_;
  const Sorted sorted(site_, positions);
  const auto read = [this, sorted](uint64_t leaf, std::vector<std::byte>& buffer) {
    return state_->read_leaf(sorted.stored_leaf(leaf), buffer);
  };
  return weighed_.emplace(weigh(site_.header(), read, sorted.sort(leaf_weights())));
}

Wide Shard::weight(const Positions& positions) {
  return weighed(positions).total();
}

std::vector<Marginal> Shard::heaviest(const Positions& positions, uint64_t measured, uint32_t count) {
  const Sorted sorted(site_, positions);
  std::vector<Marginal> found =
      ketseal::heaviest(weighed(positions), extract(measured, sorted.qubits), count, site_.threads);
  for (Marginal& marginal : found) marginal.index = sorted.oplog_index(marginal.index) & measured;
  return found;
}

Digest Shard::digest(const Positions& positions) {
  const auto parent = [](const Digest& lower, const Digest& upper) {
    return tree_root(std::array{lower, upper});
  };
  return climb(site_, positions, Sorted(site_, positions).sort(leaf_digests()), parent,
               [](Qubit, const auto&) {});
}

std::vector<std::pair<uint32_t, uint64_t>> Shard::draw_indices(const Positions& positions, uint64_t seed,
                                                               const std::vector<uint32_t>& shots) {
  const Sorted sorted(site_, positions);
  const WeighedState& own = weighed(positions);
  const uint64_t leaves = site_.header().leaves();
  std::vector<Wide> weights(leaves), before(leaves);  // The latter counts all ranks' leaves.
  for (uint64_t leaf = 0; leaf < leaves; ++leaf) weights[leaf] = own.running[leaf + 1] - own.running[leaf];
  const Wide total =
      climb(site_, positions, weights, std::plus(), [&](Qubit qubit, const std::vector<Wide>& lower) {
        const uint64_t per_node = leaves / lower.size();
        const bool local = (sorted.qubits & bit(qubit)) != 0;
        for (uint64_t leaf = 0; leaf < leaves; ++leaf) {
          if ((local ? leaf & per_node / 2 : sorted.start & bit(qubit)) != 0)
            before[leaf] += lower[leaf / per_node];
        }
      });

  // A threshold that falls in a leaf of this rank becomes one among this rank's weights alone.
  std::vector<Wide> thresholds(shots.size(), Wide(-1));
  parallel_ranges(shots.size(), site_.threads, [&](size_t first, size_t last) {
    for (size_t k = first; k < last; ++k) {
      const Wide drawn = readout_threshold(seed, shots[k], total);
      if (drawn < before.front()) continue;
      const auto leaf = static_cast<size_t>(std::ranges::upper_bound(before, drawn) - before.begin()) - 1;
      if (const Wide rest = drawn - before[leaf]; rest < weights[leaf])
        thresholds[k] = own.running[leaf] + rest;
    }
  });
  std::vector<std::pair<uint32_t, uint64_t>> found;
  for (uint32_t k = 0; k < shots.size(); ++k) {
    if (thresholds[k] >= 0) found.emplace_back(k, 0);
  }
  const std::vector<uint64_t> indices = indices_at(
      own, found.size(), [&](size_t k) { return thresholds[found[k].first]; }, site_.threads);
  for (size_t k = 0; k < found.size(); ++k) found[k].second = sorted.oplog_index(indices[k]);
  return found;
}

}  // namespace ketseal::mpi
