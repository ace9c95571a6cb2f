#include "engine/device.h"

#include <algorithm>
#include <optional>

#include "engine/frames/sampler.h"
#include "engine/leaves.h"
#include "engine/temper/replicas.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {

void State::apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& /*pause*/) {
  apply(first, last);
}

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

std::unique_ptr<frames::Sampler> Device::start_sampler(const frames::Job& /*job*/) {
  throw Error(ErrorKind::device, "this device runs no frames op-log");
}

std::unique_ptr<temper::Replicas> Device::start_replicas(const temper::Job& /*job*/) {
  throw Error(ErrorKind::device, "this device runs no temper op-log");
}

TileShape Device::tile_shape(const Header& header) const {
  const unsigned qubits = lowest_bit(info().tile_bytes / header.amplitude_bytes());
  return {.within = low_bits(header.qubits), .qubits = qubits, .low_qubits = std::min(3U, qubits - 2)};
}

}  // namespace ketseal
