#include "engine/sampling.h"

#include <algorithm>
#include <numeric>

#include "engine/leaves.h"
#include "oplog/draws.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

// The last place whose running weight is at most `value`. There are a power of two of them, and the first is
// 0.
template <class Weight>
size_t place_of(std::span<const Weight> running, const Weight& value) {
  size_t place = 0;
  for (size_t step = running.size() / 2; step > 0; step /= 2)
    place += running[place + step] <= value ? step : 0;
  return place;
}

// Shots are sorted by leaf, so that only leaves that were drawn are read, and each of them once.
template <class Weigh, class Weight = typename Weigh::Weight>
std::vector<uint64_t> indices_at(const WeighedState& weighed, size_t shots,
                                 const std::function<Wide(size_t)>& threshold_of, unsigned threads,
                                 const Weigh& weight_at) {
  const Header& header = weighed.header;
  std::vector<Weight> before_leaf(header.leaves());
  std::transform(weighed.running.begin(), weighed.running.end() - 1, before_leaf.begin(), Weigh::from);
  std::vector<Weight> rests(shots);
  std::vector<uint64_t> indices(shots);
  parallel_ranges(shots, threads, [&](size_t first, size_t last) {
    for (size_t k = first; k < last; ++k) {
      const Weight drawn = Weigh::from(threshold_of(k));
      indices[k] = place_of<Weight>(before_leaf, drawn);
      rests[k] = drawn - before_leaf[indices[k]];
    }
  });

  std::vector<uint32_t> starts(header.leaves() + 1), by_leaf(shots);
  for (const uint64_t leaf : indices) ++starts[leaf];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t k = 0; k < shots; ++k) by_leaf[--starts[indices[k]]] = k;

  std::vector<std::vector<std::byte>> buffers(threads);
  std::vector<std::vector<Weight>> tables(threads);
  parallel_for(header.leaves(), shots > 16 ? threads : 1, [&](uint64_t leaf, unsigned worker) {
    if (starts[leaf] == starts[leaf + 1]) return;
    const std::span<const std::byte> bytes = weighed.read_leaf(leaf, buffers[worker]);
    tables[worker].resize(bit(header.leaf_qubits()));
    const std::span<Weight> before = tables[worker];
    Weight running{};
    for (size_t at = 0; at < before.size(); ++at) {
      before[at] = running;
      running += weight_at(bytes, at);
    }
    for (const uint32_t k : std::span(by_leaf).subspan(starts[leaf], starts[leaf + 1] - starts[leaf])) {
      indices[k] = leaf << header.leaf_qubits() | place_of<Weight>(before, rests[k]);
    }
  });
  return indices;
}

// The heaviest few of the indices offered.
template <class Weight>
class Heaviest {
 public:
  struct Entry {
    Weight weight;
    uint64_t index;
  };

  explicit Heaviest(size_t count) : count_(count) {}

  // The weight to beat.
  Weight floor() const { return entries_.size() < count_ ? Weight{} : entries_.back().weight; }
  const std::vector<Entry>& entries() const { return entries_; }

  void offer(const Entry& entry) {
    const auto place = std::ranges::upper_bound(entries_, entry, [](const Entry& a, const Entry& b) {
      return a.weight != b.weight ? b.weight < a.weight : a.index < b.index;
    });
    entries_.insert(place, entry);
    if (entries_.size() > count_) entries_.pop_back();
  }

 private:
  size_t count_;
  std::vector<Entry> entries_;
};

// Takes each value of the measured qubits above a leaf in turn, so that no table is larger than a leaf.
template <class Weigh, class Weight = typename Weigh::Weight>
std::vector<Marginal> heaviest(const WeighedState& weighed, uint64_t measured, uint32_t count,
                               unsigned threads, const Weigh& weight_at) {
  const Header& header = weighed.header;
  const unsigned shift = header.leaf_qubits();
  const uint64_t inside = measured & low_bits(shift), above = measured >> shift;
  const uint64_t unmeasured_above = (header.leaves() - 1) & ~above;
  const bool all_measured = measured == low_bits(header.qubits);
  std::vector<Heaviest<Weight>> by_worker(threads, Heaviest<Weight>(count));
  std::vector<std::vector<std::byte>> buffers(threads);

  parallel_for(bit(count_bits(above)), threads, [&](uint64_t item, unsigned worker) {
    const uint64_t first_leaf = deposit(item, above);
    Heaviest<Weight>& best = by_worker[worker];
    const auto offer_all = [&](const auto& weight_of) {
      // A worker meets indices in rising order, so a later one must be heavier to get in.
      Weight floor = best.floor();
      for (size_t at = 0, end = bit(shift); at < end; ++at) {
        if (const Weight weight = weight_of(at); floor < weight) [[unlikely]] {
          best.offer({weight, first_leaf << shift | at});
          floor = best.floor();
        }
      }
    };
    if (all_measured) {
      if (Weigh::from(weighed.running[first_leaf + 1] - weighed.running[first_leaf]) <= best.floor()) return;
      const std::span<const std::byte> bytes = weighed.read_leaf(first_leaf, buffers[worker]);
      return offer_all([&](size_t at) { return weight_at(bytes, at); });
    }
    std::vector<Weight> table(bit(shift));
    uint64_t rest = 0;
    do {
      const uint64_t leaf = first_leaf | rest;
      if (weighed.running[leaf] != weighed.running[leaf + 1]) {
        const std::span<const std::byte> bytes = weighed.read_leaf(leaf, buffers[worker]);
        for (size_t at = 0; at < table.size(); ++at) table[at & inside] += weight_at(bytes, at);
      }
      rest = next_subset(rest, unmeasured_above);
    } while (rest != 0);
    offer_all([&](size_t at) { return table[at]; });
  });

  Heaviest<Weight> overall(count);
  for (const Heaviest<Weight>& best : by_worker) {
    for (const auto& entry : best.entries()) overall.offer(entry);
  }
  std::vector<Marginal> marginals;
  for (const auto& [weight, index] : overall.entries()) marginals.push_back({Wide(weight), index});
  return marginals;
}

}  // namespace

WeighedState weigh(const Header& header, WeighedState::LeafSource read_leaf,
                   std::span<const Wide> leaf_weights) {
  WeighedState weighed{header, std::move(read_leaf), std::vector<Wide>(leaf_weights.size() + 1)};
  std::partial_sum(leaf_weights.begin(), leaf_weights.end(), weighed.running.begin() + 1);
  return weighed;
}

Wide readout_threshold(uint64_t seed, uint32_t shot, const Wide& total) {
  return threshold(draw(seed, shot, 0, Purpose::readout), total);
}

std::vector<uint64_t> indices_at(const WeighedState& weighed, size_t count,
                                 const std::function<Wide(size_t)>& threshold_of, unsigned threads) {
  return with_weights(weighed.header.width, weighed.total(), [&](const auto& weight_at) {
    return indices_at(weighed, count, threshold_of, threads, weight_at);
  });
}

std::vector<Marginal> heaviest(const WeighedState& weighed, uint64_t measured, uint32_t count,
                               unsigned threads) {
  return with_weights(weighed.header.width, weighed.total(), [&](const auto& weight_at) {
    return heaviest(weighed, measured, count, threads, weight_at);
  });
}

}  // namespace ketseal
