#include "engine/device.h"

#include <cstring>
#include <optional>

#include "support/parallel.h"

namespace ketseal {
namespace {

bool is_zero(std::span<const std::byte> bytes) {
  return bytes.front() == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

}  // namespace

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
