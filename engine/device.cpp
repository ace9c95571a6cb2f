#include "engine/device.h"

#include <optional>

#include "engine/leaves.h"
#include "support/parallel.h"

namespace ketseal {

std::vector<Digest> State::leaf_digests(const Header& header, unsigned threads) {
  std::vector<Digest> digests(header.leaves());
  std::vector<std::vector<std::byte>> buffers(threads);
  std::vector<std::optional<Digest>> digest_of_zeros(threads);
  parallel_for(digests.size(), threads, [&](uint64_t leaf, unsigned worker) {
    const std::span<const std::byte> bytes = read_leaf(leaf, buffers[worker]);
    std::optional<Digest>& known = digest_of_zeros[worker];
    const bool zero = is_zero(bytes);
    digests[leaf] = zero && known ? *known : leaf_digest(bytes);
    if (zero) known = digests[leaf];
  });
  return digests;
}

}  // namespace ketseal
