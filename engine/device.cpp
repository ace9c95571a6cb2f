#include "engine/device.h"

#include <optional>

#include "engine/frames/sampler.h"
#include "engine/leaves.h"
#include "engine/sampling.h"
#include "engine/temper/replicas.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

class LeafReadings final : public Readings {
 public:
  LeafReadings(State& state, const Header& header, unsigned threads)
      : state_(state),
        weighed_(weigh(header, std::bind_front(&State::read_leaf, &state), state.leaf_weights())),
        threads_(threads) {}

  Wide weight() const override { return weighed_.total(); }
  Digest digest() override { return tree_root(state_.leaf_digests(weighed_.header, threads_)); }

  std::vector<uint64_t> draw_indices(uint64_t seed, std::span<const uint32_t> shots) override {
    const auto threshold_of = [&](size_t k) { return readout_threshold(seed, shots[k], weighed_.total()); };
    return indices_at(weighed_, shots.size(), threshold_of, threads_);
  }

  std::vector<Marginal> heaviest(uint64_t measured, uint32_t count) override {
    return ketseal::heaviest(weighed_, measured, count, threads_);
  }

 private:
  State& state_;
  WeighedState weighed_;
  unsigned threads_;
};

}  // namespace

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

std::unique_ptr<Readings> State::readings(const Header& header, unsigned threads) {
  return std::make_unique<LeafReadings>(*this, header, threads);
}

std::unique_ptr<frames::Sampler> Device::start_sampler(const frames::Job& /*job*/) {
  throw Error(ErrorKind::device, "this device runs no frames op-log");
}

std::unique_ptr<temper::Replicas> Device::start_replicas(const temper::Job& /*job*/) {
  throw Error(ErrorKind::device, "this device runs no temper op-log");
}

TileShape Device::tile_shape(const Header& header) const {
  return {.within = low_bits(header.qubits), .qubits = header.qubits};
}

}  // namespace ketseal
