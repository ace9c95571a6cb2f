#include "engine/cpu/temper/replicas.h"

#include <algorithm>
#include <utility>

#include "engine/temper/blocks.h"
#include "kernels/cpu/steps.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

using temper::kBlockSamples;
using temper::kMarks;

// Below these, handing work to another thread costs more than it gains.
constexpr uint32_t kSliceSites = 8192;
constexpr uint64_t kUpdatesPerGroup = 2048;
// A block is held as it is loaded, as it runs, and as it is saved.
constexpr uint64_t kCopies = 4;

struct HeldBlock {
  std::vector<Line> storage;
  TemperBlock block;
};

class CpuReplicas final : public temper::Replicas {
 public:
  CpuReplicas(const temper::Job& job, const TemperKernels& kernels, unsigned threads)
      : log_(job.log),
        kernels_(kernels),
        threads_(threads),
        sites_(job.log.lattice.sites()),
        temperatures_(static_cast<uint32_t>(job.log.temperatures.size())),
        groups_((temperatures_ + kernels.lanes - 1) / kernels.lanes),
        slice_sites_(job.tuning.slice_sites != 0 ? job.tuning.slice_sites : kSliceSites),
        alike_(!job.tuning.all_thresholds && thresholds_alike(job.log)) {
    const uint64_t bytes = kCopies * block_bytes(log_) + words() * sizeof(uint64_t);
    require_memory(static_cast<double>(bytes), "tempering this lattice");
    const uint64_t wanted = job.tuning.blocks_at_once != 0 ? job.tuning.blocks_at_once : threads;
    capacity_ = static_cast<uint32_t>(std::clamp<uint64_t>(available_memory() / bytes, 1, wanted));
  }

  uint32_t capacity() const override { return capacity_; }

  void load(std::vector<temper::LoadedBlock> blocks) override {
    held_.resize(blocks.size());
    parallel_for(blocks.size(), threads_, [&](uint64_t k, unsigned) {
      auto& [storage, block] = held_[k];
      storage.assign((words() + kMaxLanes - 1) / kMaxLanes, {});
      block = {
          .log = &log_,
          .samples = blocks[k].samples,
          .alike = alike_,
          .sites = sites_,
          .lanes = kernels_.lanes,
          .links = std::move(blocks[k].links),
          .spins = {reinterpret_cast<uint64_t*>(storage.data()), words()},
          .records = std::move(blocks[k].ladder.records),
          .counts = std::vector<uint64_t>(size_t{groups_} * kernels_.lanes * kBlockSamples * kTemperCounts)};
      const std::span<uint64_t> spins = block.spins;
      for_each_word(block,
                    [&](size_t held, size_t portable) { spins[held] = blocks[k].ladder.spins[portable]; });
    });
  }

  // Blocks never wait for each other, so threads share one only when there are too few to go round.
  void advance(uint32_t first_round, uint32_t last_round) override {
    const auto team = static_cast<unsigned>(std::max<size_t>(threads_ / held_.size(), 1));
    parallel_for(held_.size(), threads_, [&](uint64_t k, unsigned) {
      for (uint32_t round = first_round; round < last_round; ++round) run_round(held_[k].block, round, team);
    });
  }

  std::vector<temper::Records> records() override {
    std::vector<temper::Records> records;
    records.reserve(held_.size());
    for (const HeldBlock& one : held_) records.push_back(one.block.records);
    return records;
  }

  std::vector<temper::Ladder> ladders() override {
    std::vector<temper::Ladder> ladders(held_.size());
    parallel_for(held_.size(), threads_, [&](uint64_t k, unsigned) {
      const TemperBlock& block = held_[k].block;
      ladders[k] = {std::vector<uint64_t>(size_t{sites_ + kMarks} * temperatures_), block.records};
      for_each_word(block,
                    [&](size_t held, size_t portable) { ladders[k].spins[portable] = block.spins[held]; });
    });
    return ladders;
  }

 private:
  size_t words() const { return size_t{groups_} * kernels_.lanes * (sites_ + kMarks); }

  // Calls visit(its index in the block, its index in a Ladder).
  template <class Visit>
  void for_each_word(const TemperBlock& block, Visit visit) const {
    for (uint32_t t = 0; t < temperatures_; ++t) {
      const size_t start = block.index(t, 0);
      for (size_t k = 0; k < sites_ + kMarks; ++k) visit(start + k * block.lanes, k * temperatures_ + t);
    }
  }

  void run_round(TemperBlock& block, uint32_t round, unsigned team) const {
    const uint32_t first = log_.schedule.first_sweep(round), last = log_.schedule.first_sweep(round + 1);
    if (team > groups_ && sites_ > slice_sites_) return run_sliced(block, round, team);
    const bool worth_sharing = uint64_t{sites_} * (last - first) >= kUpdatesPerGroup;
    parallel_for(groups_, worth_sharing ? team : 1, [&](uint64_t group, unsigned) {
      for (uint32_t time = first; time < last; ++time) {
        for (const uint32_t colour : {0U, 1U}) kernels_.sweep(block, group, {time, colour, 0, sites_ / 2});
      }
      kernels_.count(block, group);
    });
    kernels_.settle(block, round);
    kernels_.trade(block, 0, sites_);
  }

  // The threads meet after each colour.
  void run_sliced(TemperBlock& block, uint32_t round, unsigned team) const {
    const uint32_t slices = (sites_ + slice_sites_ - 1) / slice_sites_;
    const auto start = [&](uint64_t slice) {
      return std::min(static_cast<uint32_t>(slice) * slice_sites_, sites_);
    };
    for (uint32_t time = log_.schedule.first_sweep(round); time < log_.schedule.first_sweep(round + 1);
         ++time) {
      for (const uint32_t colour : {0U, 1U}) {
        parallel_for(uint64_t{groups_} * slices, team, [&](uint64_t item, unsigned) {
          const uint64_t slice = item % slices;
          kernels_.sweep(block, item / slices, {time, colour, start(slice) / 2, start(slice + 1) / 2});
        });
      }
    }
    parallel_for(groups_, team, [&](uint64_t group, unsigned) { kernels_.count(block, group); });
    kernels_.settle(block, round);
    parallel_for(slices, team,
                 [&](uint64_t slice, unsigned) { kernels_.trade(block, start(slice), start(slice + 1)); });
  }

  const temper::Oplog& log_;
  const TemperKernels& kernels_;
  unsigned threads_;
  uint32_t sites_;
  uint32_t temperatures_;
  uint32_t groups_;
  uint32_t slice_sites_;
  bool alike_;
  uint32_t capacity_ = 1;
  std::vector<HeldBlock> held_;
};

}  // namespace

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job, const TemperKernels& kernels,
                                                 unsigned threads) {
  return std::make_unique<CpuReplicas>(job, kernels, threads);
}

}  // namespace ketseal::cpu
