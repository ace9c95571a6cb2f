#include "engine/vulkan/state.h"

#include <utility>

#include "engine/vulkan/gates.h"
#include "engine/vulkan/leaf_reader.h"
#include "engine/vulkan/reductions.h"
#include "engine/vulkan/sharded.h"
#include "engine/vulkan/slices.h"

namespace ketseal::vulkan {
namespace {

// A leaf is one long chain for one invocation, so the host is quicker when there are only a few.
constexpr uint64_t kLeavesWorthAKernel = 16;

// Restarts, collapses and assignments are only queued. They go to the device with the next call that has an
// answer.
class VulkanState final : public State {
 public:
  VulkanState(Gpu& gpu, const Oplog& log, std::shared_ptr<GateRunner> gates)
      : gpu_(gpu), log_(log), gates_(std::move(gates)), amplitudes_(gpu, log.header), reader_(amplitudes_) {
    if (!gates_) gates_ = std::make_shared<GateRunner>(gpu, log);
  }

  void restart() override { changing().restart(); }

  void apply(size_t first, size_t last) override {
    gates_->apply(changing(), first, last);
    gpu_.queue.finish();
  }

  void apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& pause) override {
    slicer_.slice(amplitudes_, log_, first, last, std::bind_front(&VulkanState::apply, this), pause);
  }

  void collapse(const Collapse& collapse) override { changing().collapse(collapse); }

  std::vector<Wide> term_sums(uint64_t flips, std::span<const uint64_t> signs) override {
    return reduce_terms(amplitudes_, flips, signs);
  }

  std::vector<Wide> leaf_weights() override { return reduce_leaf_weights(amplitudes_); }

  std::span<const std::byte> read_leaf(uint64_t leaf, std::vector<std::byte>& buffer) override {
    return reader_.read(leaf, buffer);
  }

  void write_leaf(uint64_t leaf, std::span<const std::byte> bytes) override {
    changing().write_leaf(leaf, bytes);
  }

  std::vector<Digest> leaf_digests(const Header& header, unsigned threads) override {
    const bool on_device =
        !gpu_.tuning.in_host_memory && amplitudes_.shard_bytes() >= kLeavesWorthAKernel * kLeafBytes;
    return on_device ? reduce_leaf_digests(amplitudes_) : State::leaf_digests(header, threads);
  }

  std::unique_ptr<State> copy() override {
    std::unique_ptr<State> twin;
    try {
      twin = std::make_unique<VulkanState>(gpu_, log_, gates_);
    } catch (const Error& error) {
      if (error.kind != ErrorKind::memory) throw;
      return nullptr;
    }
    twin->assign(*this);
    // The host counts pages as taken only once they are written, and the next copy must see that.
    gpu_.queue.finish();
    return twin;
  }

  void assign(State& other) override { changing().assign(dynamic_cast<VulkanState&>(other).amplitudes_); }

 private:
  Sharded& changing() {
    reader_.forget();
    return amplitudes_;
  }

  Gpu& gpu_;
  const Oplog& log_;
  std::shared_ptr<GateRunner> gates_;  // Shared with its copies.
  Sharded amplitudes_;
  LeafReader reader_;
  Slicer slicer_;
  Draining draining_{gpu_.queue};
};

}  // namespace

std::unique_ptr<State> start_state(Gpu& gpu, const Oplog& log) {
  auto state = std::make_unique<VulkanState>(gpu, log, nullptr);
  state->restart();
  return state;
}

}  // namespace ketseal::vulkan
