#include "engine/cpu/digests.h"

#include <algorithm>

#include "engine/leaves.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal::cpu {

bool hashes_in_lanes(const Machine& machine) {
  return machine.instructions.hash_leaves != nullptr && machine.log.header.leaves() >= kHashLanes;
}

std::vector<Digest> digests_in_lanes(const Machine& machine, const std::byte* state) {
  const Header& header = machine.log.header;
  const Addressing& addressing = machine.addressing;
  const std::vector<size_t> pieces =
      addressing.offsets(low_bits(header.leaf_qubits()) & ~low_bits(kPieceQubits));
  const auto start_of = [&](uint64_t leaf) {
    return state + addressing.offset(leaf << header.leaf_qubits());
  };

  // Of the leaves that are all zero, only the first is hashed.
  std::vector<uint8_t> zero(header.leaves());
  parallel_for(zero.size(), machine.threads, [&](uint64_t leaf, unsigned) {
    zero[leaf] = std::ranges::all_of(pieces, [&](size_t piece) {
      return is_zero({start_of(leaf) + piece, addressing.piece_bytes()});
    });
  });
  const auto first_zero = static_cast<uint64_t>(std::ranges::find(zero, 1) - zero.begin());
  std::vector<uint64_t> hashed;
  for (uint64_t leaf = 0; leaf < zero.size(); ++leaf) {
    if (zero[leaf] == 0 || leaf == first_zero) hashed.push_back(leaf);
  }
  while (hashed.size() % kHashLanes != 0) hashed.push_back(hashed.back());

  std::vector<Digest> digests(header.leaves());
  parallel_for(hashed.size() / kHashLanes, machine.threads, [&](uint64_t batch, unsigned) {
    const std::span<const uint64_t> leaves = std::span(hashed).subspan(batch * kHashLanes, kHashLanes);
    std::array<const std::byte*, kHashLanes> starts{};
    std::ranges::transform(leaves, starts.begin(), start_of);
    const LeafHashes words = machine.instructions.hash_leaves(starts, pieces, addressing.piece_bytes());
    for (size_t lane = 0; lane < kHashLanes; ++lane) {
      for (size_t k = 0; k < sizeof(Digest); ++k)
        digests[leaves[lane]][k] = static_cast<uint8_t>(words[k / 4][lane] >> (24 - k % 4 * 8));
    }
  });
  for (uint64_t leaf = first_zero; leaf < zero.size(); ++leaf) {
    if (zero[leaf] != 0) digests[leaf] = digests[first_zero];
  }
  return digests;
}

}  // namespace ketseal::cpu
