#include "engine/cpu/sparse.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/cpu/state.h"
#include "engine/leaves.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

// A listed block costs several times what one in a whole state does, and the list must stay small beside it.
constexpr uint64_t kSparsity = 32;
constexpr uint64_t kAlwaysListedBlocks = 4;
constexpr size_t kMostSpots = 8192;  // An eighth of that if they fill their blocks, and so will soon be more.

class SparseState final : public State {
 public:
  explicit SparseState(const Machine& machine) : machine_(machine), header_(machine.log.header) { restart(); }

  void restart() override {
    if (whole_) return whole_->restart();
    spots_ = {first_spot(header_)};
  }

  void apply(size_t first, size_t last) override { apply_pausing(first, last, {}); }

  void apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& pause) override {
    if (whole_) return whole_->apply_pausing(first, last, pause);
    const TileShape blocks{machine_.tiles.within, machine_.block_qubits, kMaxLaneQubits,
                           machine_.tiles.max_ops};
    for (const Pass& run : plan_passes(machine_.log.ops, first, last, blocks)) {
      if (pause && run.first != first) pause(run.first);
      if (whole_ || !apply_listed(run)) return whole().apply_pausing(run.first, last, pause);
    }
  }

  std::vector<Wide> leaf_weights() override {
    if (whole_) return whole_->leaf_weights();
    std::vector<Wide> weights(header_.leaves());
    const AnyWeights weigh{header_.width};
    for (const Spot& spot : spots_) {
      for (size_t k = 0; k < sizeof spot.words / header_.amplitude_bytes(); ++k)
        weights[leaf_of(spot)] += weigh(std::as_bytes(std::span(spot.words)), k);
    }
    return weights;
  }

  std::span<const std::byte> read_leaf(uint64_t leaf, std::vector<std::byte>& buffer) override {
    if (whole_) return whole_->read_leaf(leaf, buffer);
    buffer.assign(size_t{header_.amplitude_bytes()} << header_.leaf_qubits(), std::byte{0});
    auto spot = std::ranges::lower_bound(spots_, leaf << header_.leaf_qubits(), {}, &Spot::index);
    for (; spot != spots_.end() && leaf_of(*spot) == leaf; ++spot) {
      const size_t at = (spot->index & low_bits(header_.leaf_qubits())) * header_.amplitude_bytes();
      std::memcpy(&buffer[at], spot->words.data(), sizeof spot->words);
    }
    return buffer;
  }

  std::vector<Digest> leaf_digests(const Header& header, unsigned threads) override {
    if (whole_) return whole_->leaf_digests(header, threads);
    std::vector<uint64_t> listed;
    for (const Spot& spot : spots_) {
      if (listed.empty() || listed.back() != leaf_of(spot)) listed.push_back(leaf_of(spot));
    }
    std::vector<std::vector<std::byte>> buffers(threads);
    std::vector<Digest> digests(header.leaves(), leaf_digest(read_leaf(header.leaves(), buffers[0])));
    parallel_for(listed.size(), machine_.threads_for(listed.size() << header.leaf_qubits()) > 1 ? threads : 1,
                 [&](uint64_t k, unsigned worker) {
                   digests[listed[k]] = leaf_digest(read_leaf(listed[k], buffers[worker]));
                 });
    return digests;
  }

  void collapse(const Collapse& collapse) override { whole().collapse(collapse); }
  std::vector<Wide> term_sums(uint64_t flips, std::span<const uint64_t> signs) override {
    return whole().term_sums(flips, signs);
  }
  void write_leaf(uint64_t leaf, std::span<const std::byte> bytes) override {
    whole().write_leaf(leaf, bytes);
  }

  std::unique_ptr<State> copy() override {
    auto copy = std::make_unique<SparseState>(machine_);
    copy->whole_ = whole().copy();
    return copy->whole_ ? std::move(copy) : nullptr;
  }
  void assign(State& other) override { whole().assign(dynamic_cast<SparseState&>(other).whole()); }

 private:
  uint64_t leaf_of(const Spot& spot) const { return spot.index >> header_.leaf_qubits(); }

  State& whole() {
    if (!whole_) whole_ = start_state(machine_, std::exchange(spots_, {}));
    return *whole_;
  }

  // Copies out each block that has a listed amplitude, and runs the kernels on it. Gives up, with nothing
  // changed, if there are too many.
  bool apply_listed(const Pass& run) {
    const auto block_of = [&](const Spot& spot) { return spot.index & ~run.tile; };
    std::ranges::sort(spots_, {}, block_of);
    uint64_t blocks = 0;
    for (size_t k = 0; k < spots_.size(); ++k)
      blocks += k == 0 || block_of(spots_[k]) != block_of(spots_[k - 1]) ? 1 : 0;
    if (blocks > std::max(bit(header_.qubits - count_bits(run.tile)) / kSparsity, kAlwaysListedBlocks))
      return false;

    Group group = make_group(machine_, run);
    const size_t bytes = header_.amplitude_bytes(), per_line = sizeof(Line) / bytes;
    for (size_t row = 0; row < group.rows.size(); ++row)
      group.rows[row] = row * bytes << machine_.instructions.lane_qubits;
    std::vector<Line> lines(bit(count_bits(run.tile)) / per_line);
    std::vector<Spot> after;
    size_t done = group.steps.size(), seen = 0;
    for (auto spot = spots_.begin(); spot != spots_.end();) {
      const Block block{reinterpret_cast<std::byte*>(lines.data()), group.rows, block_of(*spot)};
      for (; spot != spots_.end() && block_of(*spot) == block.index; ++spot)
        lines[extract(spot->index, run.tile) / per_line].words = spot->words;
      Prefetch nothing;
      done = std::min(done, machine_.kernels().run_block(group.steps, block, nothing));
      uint64_t index = 0;
      for (Line& line : lines) {
        if (line.words != Line().words) after.push_back({block.index | index, std::exchange(line, {}).words});
        index = next_subset(index, run.tile & ~(per_line - 1));
      }
      seen += lines.size();
      if (after.size() > (2 * after.size() > seen ? kMostSpots / 8 : kMostSpots)) return false;
    }
    if (done < group.steps.size()) throw overflow_error(run.first + done);
    spots_ = std::move(after);
    std::ranges::sort(spots_, {}, &Spot::index);
    return true;
  }

  Machine machine_;
  const Header& header_;
  std::vector<Spot> spots_;  // By index.
  std::unique_ptr<State> whole_;
};

}  // namespace

std::unique_ptr<State> start_sparse(const Machine& machine) {
  return std::make_unique<SparseState>(machine);
}

}  // namespace ketseal::cpu
