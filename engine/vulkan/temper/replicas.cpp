#include "engine/vulkan/temper/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "engine/temper/blocks.h"
#include "kernels/vulkan/temper/interface.h"
#include "kernels/vulkan/temper/spirv.h"
#include "support/memory.h"

namespace ketseal::vulkan {
namespace {

using namespace tempering;

static_assert(kSamples == temper::kBlockSamples && kMarkPositions == temper::kMarks);
static_assert(kFactorRows == temper::kMaxFactors && kSumWords * sizeof(uint32_t) == sizeof(temper::Sums));
static_assert(Purpose{kPurposeFlips} == Purpose::flips && Purpose{kPurposeExchanges} == Purpose::exchanges);

// What the blocks of a wave take: enough to fill a large GPU, or a software driver's threads.
constexpr uint64_t kGpuWaveBytes = uint64_t{1} << 28;
constexpr uint64_t kSoftwareWaveBytes = uint64_t{1} << 22;
// The host holds a wave as it is loaded, as it is read back, and as it is saved.
constexpr uint64_t kHostCopies = 4;

// What one invocation costs, in products.
constexpr uint64_t kSweepCost = 128;
constexpr uint64_t kCountCost = uint64_t{64} * kCountRun;
constexpr uint64_t kSettleCost = 512;
constexpr uint64_t kTradeCost = 32;

std::vector<uint32_t> tables_of(const temper::Oplog& log) {
  const size_t temperatures = log.temperatures.size();
  std::vector<uint32_t> tables(kTableRows * temperatures);
  for (size_t t = 0; t < temperatures; ++t) {
    const auto put = [&](size_t row, const std::vector<uint32_t>& words) {
      for (const uint32_t word : words) tables[row++ * temperatures + t] = word;
    };
    put(0, log.temperatures[t].flips[0]);
    put(kThresholdRows, log.temperatures[t].flips[1]);
    put(kFirstFactorRow, log.temperatures[t].exchange);
  }
  return tables;
}

// Calls visit(list) for each member, in the kernels' order.
template <class Visit>
void for_each_list(temper::Records& records, Visit visit) {
  visit(records.lowest_energies);
  visit(records.round_trips);
  visit(records.sums);
  visit(records.lowest_spins);
}

// Of one block.
struct Sizes {
  uint64_t links, spins, records, scratch;

  Sizes(uint64_t sites, uint64_t axes, uint64_t temperatures)
      : links(sites * 2 * axes * sizeof(temper::Link)),
        spins((sites + kMarkPositions) * temperatures * sizeof(uint64_t)),
        records((kFirstSum + temperatures * kSamples * kSumWords + sites) * sizeof(uint32_t)),
        scratch(kScratchRows * temperatures * sizeof(uint32_t)) {}

  uint64_t readback() const { return std::max(spins, records); }
  uint64_t total() const { return links + spins + records + scratch + readback(); }
};

uint32_t capacity_for(const temper::Job& job, const Sizes& sizes, const Gpu& gpu) {
  const uint64_t room = room_for_states(gpu.context.adapter(), gpu.context.allocated_bytes());
  const uint64_t largest = std::max(sizes.links, sizes.readback());
  const auto refuse = [](uint64_t needed, std::string_view where, uint64_t offered) {
    return Error(ErrorKind::memory,
                 fmt::format("tempering this lattice needs {} {}, and the device offers {}",
                             format_bytes(static_cast<double>(needed)), where,
                             format_bytes(static_cast<double>(offered))));
  };
  if (largest > gpu.tuning.shard_bytes) throw refuse(largest, "in one buffer", gpu.tuning.shard_bytes);
  if (sizes.total() > room) throw refuse(sizes.total(), "of memory", room);
  const uint64_t on_host = kHostCopies * block_bytes(job.log);
  require_memory(static_cast<double>(on_host), "tempering this lattice");
  const uint64_t wanted =
      job.tuning.blocks_at_once != 0
          ? job.tuning.blocks_at_once
          : (gpu.tuning.in_host_memory ? kSoftwareWaveBytes : kGpuWaveBytes) / block_bytes(job.log);
  return static_cast<uint32_t>(std::max<uint64_t>(
      1, std::min({wanted, job.samples.blocks(kSamples), gpu.tuning.shard_bytes / largest,
                   room / sizes.total(), available_memory() / (on_host + sizes.total())})));
}

class VulkanReplicas final : public temper::Replicas {
 public:
  VulkanReplicas(const temper::Job& job, Gpu& gpu)
      : log_(job.log),
        gpu_(gpu),
        sweep_(!job.tuning.all_thresholds && thresholds_alike(job.log) ? kTemperSweepAlike : kTemperSweep),
        arguments_{.sites = log_.lattice.sites(),
                   .temperatures = static_cast<uint32_t>(log_.temperatures.size()),
                   .seed_low = static_cast<uint32_t>(job.samples.seed),
                   .seed_high = static_cast<uint32_t>(job.samples.seed >> 32),
                   .numerator = static_cast<uint32_t>(log_.field.numerator),
                   .denominator = static_cast<uint32_t>(log_.field.denominator)},
        sizes_(arguments_.sites, log_.lattice.axes(), arguments_.temperatures),
        capacity_(capacity_for(job, sizes_, gpu)),
        tables_(gpu.context.buffer(sizeof(uint32_t) * kTableRows * arguments_.temperatures, Memory::device)),
        links_(gpu.context.buffer(capacity_ * sizes_.links, Memory::device)),
        spins_(gpu.context.buffer(capacity_ * sizes_.spins, Memory::device)),
        records_(gpu.context.buffer(capacity_ * sizes_.records, Memory::device)),
        scratch_(gpu.context.buffer(capacity_ * sizes_.scratch, Memory::device)),
        readback_(gpu.context.buffer(capacity_ * sizes_.readback(), Memory::readback)),
        draining_(gpu.queue) {
    write(tables_, 0, tables_of(log_));
  }

  uint32_t capacity() const override { return capacity_; }

  void load(std::vector<temper::LoadedBlock> blocks) override {
    arguments_.blocks = static_cast<uint32_t>(blocks.size());
    arguments_.first_block = static_cast<uint32_t>(blocks[0].samples.first / kSamples);
    uint64_t offset = 0;
    for (size_t k = 0; k < blocks.size(); ++k) {
      write(links_, k * sizes_.links, blocks[k].links);
      write(spins_, k * sizes_.spins, blocks[k].ladder.spins);
      for_each_list(blocks[k].ladder.records,
                    [&](const auto& list) { offset += write(records_, offset, list); });
    }
  }

  void advance(uint32_t first_round, uint32_t last_round) override {
    const temper::Schedule& schedule = log_.schedule;
    const uint64_t sites = arguments_.sites, temperatures = arguments_.temperatures;
    for (uint32_t round = first_round; round < last_round; ++round) {
      for (uint32_t time = schedule.first_sweep(round); time < schedule.first_sweep(round + 1); ++time) {
        arguments_.time = time;
        for (const uint32_t colour : {0U, 1U}) {
          arguments_.colour = colour;
          run(sweep_, {&links_, &spins_, &tables_}, sites / 4 * temperatures, kSweepCost);
        }
      }
      arguments_.time = round;
      arguments_.measured = round >= schedule.warmup_rounds() ? 1 : 0;
      gpu_.queue.clear(scratch_);
      const uint64_t runs = (sites / 2 + kCountRun - 1) / kCountRun;
      run(kTemperCount, {&links_, &spins_, &scratch_}, runs * temperatures, kCountCost);
      run(kTemperSettle, {&tables_, &records_, &scratch_}, kSamples * temperatures, kSettleCost);
      run(kTemperTrade, {&scratch_, &spins_, &records_}, (sites + 1) * (temperatures / 2 + 1), kTradeCost);
    }
  }

  std::vector<temper::Records> records() override {
    std::span<const std::byte> bytes = read(records_, sizes_.records);
    std::vector<temper::Records> blocks(arguments_.blocks);
    for (temper::Records& records : blocks) {
      records.sums.resize(size_t{arguments_.temperatures} * kSamples);
      records.lowest_spins.resize(arguments_.sites);
      for_each_list(records, [&](auto& list) { take(bytes, list); });
    }
    return blocks;
  }

  std::vector<temper::Ladder> ladders() override {
    std::vector<temper::Records> blocks = records();
    std::span<const std::byte> bytes = read(spins_, sizes_.spins);
    std::vector<temper::Ladder> ladders;
    for (temper::Records& records : blocks) {
      ladders.push_back({std::vector<uint64_t>(sizes_.spins / sizeof(uint64_t)), std::move(records)});
      take(bytes, ladders.back().spins);
    }
    return ladders;
  }

 private:
  void run(Spirv spirv, const std::array<const Buffer*, 3>& buffers, uint64_t invocations_per_block,
           uint64_t cost) {
    gpu_.queue.run({.kernel = gpu_.kernel(spirv, log_.lattice.axes()),
                    .input = buffers[0],
                    .shard = buffers[1],
                    .partner = buffers[2],
                    .groups = gpu_.groups_for(invocations_per_block * arguments_.blocks),
                    .group_cost = cost * gpu_.product_cost(32) * gpu_.tuning.group_size},
                   arguments_);
  }

  // Gives the number of bytes.
  template <class List>
  uint64_t write(const Buffer& buffer, uint64_t offset, const List& list) {
    gpu_.queue.write(buffer, offset, std::as_bytes(std::span(list)));
    return std::span(list).size_bytes();
  }

  // It throws unless every kernel so far has finished.
  std::span<const std::byte> read(const Buffer& buffer, uint64_t bytes_per_block) {
    gpu_.queue.copy(buffer, readback_, {0, 0, bytes_per_block * arguments_.blocks});
    gpu_.queue.finish();
    return readback_.mapped;
  }

  template <class List>
  static void take(std::span<const std::byte>& bytes, List& list) {
    std::memcpy(list.data(), bytes.data(), std::span(list).size_bytes());
    bytes = bytes.subspan(std::span(list).size_bytes());
  }

  const temper::Oplog& log_;
  Gpu& gpu_;
  Spirv sweep_;
  TemperArguments arguments_;
  Sizes sizes_;
  uint32_t capacity_;
  Buffer tables_, links_, spins_, records_, scratch_, readback_;
  Draining draining_;
};

}  // namespace

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job, Gpu& gpu) {
  return std::make_unique<VulkanReplicas>(job, gpu);
}

}  // namespace ketseal::vulkan
