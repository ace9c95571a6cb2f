#include "engine/vulkan/reductions.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ketseal::vulkan {
namespace {

// A sum has blocks of at least 2^12 amplitudes and at most 2^10 blocks, which fill a GPU and fit the report.
constexpr unsigned kLeastBlockQubits = 12;
constexpr unsigned kMostBlocksQubits = 10;
// Weights and measurements ask for no more signs than this, and get a lighter kernel.
constexpr uint32_t kFewSigns = 2;
constexpr uint64_t kHashCostPerByte = 8;

// From two's complement words, lowest first.
Wide to_wide(std::span<const uint32_t> words) {
  Wide value(static_cast<int32_t>(words.back()));
  for (size_t word = words.size() - 1; word-- > 0;) value = (value << 32) + Wide(words[word]);
  return value;
}

// Block by block, the sum for each sign.
std::vector<Wide> block_sums(const Sharded& state, uint64_t shard, uint64_t partner,
                             const SumsArguments& arguments) {
  Gpu& gpu = state.gpu();
  const uint32_t width = state.header().width;
  const uint32_t capacity = arguments.count <= kFewSigns ? kFewSigns : kMaxSigns;
  const uint64_t blocks = bit(count_bits(arguments.indices) - arguments.block_qubits);
  gpu.queue.run({.kernel = gpu.kernel(width == 32 ? kSums32 : kSums64, capacity),
                 .shard = &state.shard(shard),
                 .partner = &state.shard(partner),
                 .groups = blocks,
                 .group_cost = (width + capacity * gpu.product_cost(width)) << arguments.block_qubits},
                arguments);
  const size_t words = width == 32 ? kTotalWords32 : kTotalWords64;
  std::vector<Wide> sums(blocks * arguments.count);
  const std::span<const uint32_t> results = gpu.queue.finish(sums.size() * words);
  for (size_t k = 0; k < sums.size(); ++k) sums[k] = to_wide(results.subspan(k * words, words));
  return sums;
}

// Adds to the sums of the chosen signs, which all make the factor i^|flips & signs| real, or all imaginary.
void add_terms(const Sharded& state, uint64_t flips, std::span<const uint64_t> signs,
               std::span<const size_t> chosen, std::vector<Wide>& sums) {
  const unsigned local_qubits = state.local_qubits();
  // A Pauli string is Hermitian, so i and i ^ flips add the same. Only the lower of them is visited.
  const uint64_t halving = std::bit_floor(flips);
  SumsArguments arguments{.indices = static_cast<uint32_t>(state.live_in_shard() & ~halving),
                          .flips = static_cast<uint32_t>(flips & low_bits(local_qubits)),
                          .imaginary = count_bits(flips & signs[chosen[0]]) % 2,
                          .count = static_cast<uint32_t>(chosen.size())};
  const unsigned qubits = count_bits(arguments.indices);
  arguments.block_qubits = qubits - std::min(kMostBlocksQubits, qubits - std::min(qubits, kLeastBlockQubits));
  for (size_t k = 0; k < chosen.size(); ++k) arguments.signs[k] = static_cast<uint32_t>(signs[chosen[k]]);

  for (const uint64_t shard : state.live_shards(halving)) {
    const std::vector<Wide> blocks = block_sums(state, shard, shard ^ flips >> local_qubits, arguments);
    for (size_t k = 0; k < blocks.size(); ++k) {
      const size_t term = chosen[k % chosen.size()];
      // Re(i^n z) is Re z, -Im z, -Re z and Im z in turn.
      const unsigned negations =
          (count_bits(flips & signs[term]) + 1) / 2 + count_bits(shard & signs[term] >> local_qubits);
      const Wide part = flips == 0 ? blocks[k] : blocks[k] + blocks[k];
      sums[term] += negations % 2 == 0 ? part : -part;
    }
  }
}

}  // namespace

std::vector<Wide> reduce_terms(const Sharded& state, uint64_t flips, std::span<const uint64_t> signs) {
  std::vector<Wide> sums(signs.size());
  if ((flips & ~state.live()) != 0) return sums;
  for (const unsigned parity : {0U, 1U}) {
    std::vector<size_t> terms;
    for (size_t term = 0; term < signs.size(); ++term) {
      if (count_bits(flips & signs[term]) % 2 == parity) terms.push_back(term);
    }
    for (size_t first = 0; first < terms.size(); first += kMaxSigns) {
      const size_t count = std::min<size_t>(kMaxSigns, terms.size() - first);
      add_terms(state, flips, signs, std::span(terms).subspan(first, count), sums);
    }
  }
  return sums;
}

std::vector<Wide> reduce_leaf_weights(const Sharded& state) {
  const unsigned leaf_qubits = state.header().leaf_qubits();
  const SumsArguments arguments{.indices = state.live_in_shard(),
                                .block_qubits = count_bits(state.live_in_shard() & low_bits(leaf_qubits)),
                                .count = 1};
  std::vector<Wide> weights(state.header().leaves());
  for (const uint64_t shard : state.live_shards()) {
    const std::vector<Wide> blocks = block_sums(state, shard, shard, arguments);
    for (uint64_t block = 0; block < blocks.size(); ++block) {
      const uint64_t index =
          shard << state.local_qubits() | deposit(block << arguments.block_qubits, arguments.indices);
      weights[index >> leaf_qubits] += blocks[block];
    }
  }
  return weights;
}

std::vector<Digest> reduce_leaf_digests(const Sharded& state) {
  Gpu& gpu = state.gpu();
  const HashArguments arguments{.leaves = static_cast<uint32_t>(state.shard_bytes() / kLeafBytes)};
  std::vector<Digest> digests(state.header().leaves());
  for (uint64_t first = 0; first < digests.size(); first += arguments.leaves) {
    gpu.queue.run({.kernel = gpu.kernel(kHash),
                   .shard = &state.shard(first / arguments.leaves),
                   .groups = gpu.groups_for(arguments.leaves),
                   .group_cost = kHashCostPerByte * kLeafBytes * gpu.tuning.group_size},
                  arguments);
    const std::span<const uint32_t> words =
        gpu.queue.finish(arguments.leaves * (sizeof(Digest) / sizeof(uint32_t)));
    std::memcpy(&digests[first], words.data(), words.size_bytes());
  }
  return digests;
}

}  // namespace ketseal::vulkan
