// How ranks move leaves, in place and a few at a time.
#include <algorithm>

#include "mpi/shard.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal::mpi {
namespace {

// So few stay in the second-level cache from when they are read until their places are written.
constexpr uint64_t kLeavesAtOnce = 4;

uint64_t exchanged(uint64_t index, const std::vector<Exchange>& exchanges) {
  for (const auto& [low, high] : exchanges) {
    if (const uint64_t both = bit(low) | bit(high); count_bits(index & both) == 1) index ^= both;
  }
  return index;
}

}  // namespace

uint64_t Shard::exchange(const std::vector<Exchange>& exchanges, uint64_t live) {
  const unsigned local_qubits = site_.shape.local_qubits;
  uint64_t moving = 0;
  for (const auto& [low, high] : exchanges) moving |= (bit(low) | bit(high)) & low_bits(local_qubits);

  std::vector<Trade> trades;
  for (uint64_t k = 0; k < bit(count_bits(moving)); ++k) {
    const uint64_t mine = site_.start() | deposit(k, moving), theirs = exchanged(mine, exchanges);
    if ((mine ^ theirs) >> local_qubits != 0 || mine < theirs)
      trades.push_back({mine, theirs, low_bits(local_qubits) & ~moving});
  }
  // In this order all ranks pair off round by round, and both sides of a trade come to it together.
  std::ranges::sort(trades, {}, [&](const Trade& one) {
    return std::pair((one.mine ^ one.theirs) >> local_qubits, std::min(one.mine, one.theirs));
  });
  uint64_t sent = 0;
  for (const Trade& one : trades) sent += trade(one, live);
  return sent;
}

uint64_t Shard::pivot() const {
  return bit(site_.shape.local_qubits - 1);
}

// Of two ranks, the lower keeps the half in which the pivot is 0, and the higher sends what pairs with it.
uint64_t Shard::traded_half(uint64_t start, uint64_t flips) const {
  return (start & std::bit_floor(flips)) == 0 ? pivot() : flips & pivot();
}

uint64_t Shard::pair_up(uint64_t flips, uint64_t live) {
  const uint64_t local = low_bits(site_.shape.local_qubits);
  const uint64_t mine = site_.start(), theirs = mine ^ (flips & ~local);
  return trade({mine | traded_half(mine, flips), theirs | traded_half(theirs, flips), local & ~pivot()},
               live | flips | pivot());
}

uint64_t Shard::trade(const Trade& trade, uint64_t live) {
  const Header& header = site_.header();
  const bool sends = (trade.mine & ~live) == 0, receives = (trade.theirs & ~live) == 0;
  State& state = changing();
  if (!sends && !receives) return 0;
  const auto peer = static_cast<unsigned>(trade.theirs >> site_.shape.local_qubits);
  const uint64_t varying = (trade.varying & live) >> header.leaf_qubits();
  const uint64_t leaves = bit(count_bits(varying)), at_once = std::min(leaves, kLeavesAtOnce);
  const uint64_t leaf_bytes = header.state_bytes() / header.leaves();
  const auto leaf_of = [&](uint64_t base, uint64_t k) {
    return (base >> header.leaf_qubits()) % header.leaves() | deposit(k, varying);
  };

  // Where nothing comes in, these stay zeros.
  std::vector<std::vector<std::byte>> arrivals(at_once, std::vector<std::byte>(leaf_bytes)), buffers(at_once);
  const std::vector<std::span<std::byte>> incoming(arrivals.begin(),
                                                   receives ? arrivals.end() : arrivals.begin());
  std::vector<std::span<const std::byte>> outgoing(sends ? at_once : 0);
  for (uint64_t first = 0; first < leaves; first += at_once) {
    if (peer == site_.world.rank()) {
      for (uint64_t k = 0; k < at_once; ++k) {
        arrivals[k] = read_leaf(leaf_of(trade.theirs, first + k));
        write_leaf(leaf_of(trade.theirs, first + k), read_leaf(leaf_of(trade.mine, first + k)));
      }
    } else {
      parallel_for(outgoing.size(), site_.threads, [&](uint64_t k, unsigned) {
        outgoing[k] = state.read_leaf(leaf_of(trade.mine, first + k), buffers[k]);
      });
      site_.world.trade(peer, outgoing, incoming);
    }
    for (uint64_t k = 0; k < at_once; ++k) state.write_leaf(leaf_of(trade.mine, first + k), arrivals[k]);
  }
  return sends && peer != site_.world.rank() ? leaves * leaf_bytes : 0;
}

}  // namespace ketseal::mpi
