#include "engine/vulkan/gates.h"

#include <algorithm>

#include "kernels/vulkan/records.h"

namespace ketseal::vulkan {
namespace {

constexpr uint64_t kMaxRecordBytes = 16 * kMaxPassBytes;
// Every tile has the lowest qubits, so that it is read in runs of at least 64 bytes.
constexpr unsigned kLowQubits = 3;
// What copying an amplitude in and out costs, in products.
constexpr uint64_t kCopyCost = 16;

uint64_t records_size(const Oplog& log) {
  uint64_t bytes = kRowBytes;
  for (size_t op = 0; op < log.ops.size() && bytes < kMaxRecordBytes; ++op) {
    if (const auto* gate = std::get_if<Gate>(&log.ops[op])) bytes += record_bytes(*gate, log.header);
  }
  return std::min(bytes / kRowBytes * kRowBytes, kMaxRecordBytes);
}

// The bit that a position has in the kernel's index.
uint32_t place_of(unsigned position, uint64_t tile, unsigned local_qubits) {
  if (position >= local_qubits) return kFirstShardPlace + position - local_qubits;
  const unsigned tile_below = count_bits(tile & low_bits(position));
  return (tile & bit(position)) != 0 ? tile_below : count_bits(tile) + position - tile_below;
}

}  // namespace

TileShape tile_shape(const Gpu& gpu, const Header& header) {
  const VulkanOptions& options = gpu.options;
  const ShardShape shards = shard_shape(gpu, header);
  const unsigned most =
      std::min(lowest_bit(gpu.tuning.tile_bytes / header.amplitude_bytes()), shards.local_qubits);
  const unsigned qubits =
      options.tile_qubits == 0 ? most : std::clamp(options.tile_qubits, slots_at(header.width), most);
  return {.within = low_bits(shards.qubits),
          .qubits = qubits,
          .low_qubits = std::min(kLowQubits, qubits - 2),
          .max_ops = options.ops_per_dispatch == 0 ? SIZE_MAX : options.ops_per_dispatch};
}

void for_each_pass(const Gpu& gpu, const Oplog& log, size_t first, size_t last,
                   const std::function<void(const Stage&, const Pass&)>& visit) {
  TileShape tiles = tile_shape(gpu, log.header);
  ShardShape shards = shard_shape(gpu, log.header);
  shards.low_qubits = tiles.low_qubits;
  for (const Stage& stage : plan_stages(log.ops, first, last, shards)) {
    tiles.within = stage.local;
    for (const Pass& pass : plan_passes(log.ops, stage.first, stage.last, tiles)) visit(stage, pass);
  }
}

GateRunner::GateRunner(Gpu& gpu, const Oplog& log)
    : gpu_(gpu),
      log_(log),
      tile_capacity_(static_cast<uint32_t>(gpu.tuning.tile_bytes / log.header.amplitude_bytes())),
      records_(gpu.context.buffer(records_size(log), Memory::device)) {}

void GateRunner::apply(Sharded& state, size_t first, size_t last) {
  if (const auto plan = plans_.find({first, last}); plan != plans_.end()) {
    for (const Action& action : plan->second) run(state, action);
    return;
  }
  new_plan_.clear();
  new_plan_whole_ = true;
  plan_and_run(state, first, last);
  if (new_plan_whole_ && !new_plan_.empty()) plans_[{first, last}] = std::move(new_plan_);
}

void GateRunner::plan_and_run(Sharded& state, size_t first, size_t last) {
  Positions positions = home_positions(state.qubits());
  const auto move_to = [&](const Positions& next) {
    for (const Exchange& exchange : exchanges_between(positions, next)) run_and_keep(state, exchange);
    positions = next;
  };
  for_each_pass(gpu_, log_, first, last, [&](const Stage& stage, const Pass& pass) {
    move_to(stage.positions);
    run_pass(state, stage, pass);
  });
  move_to(home_positions(state.qubits()));
}

void GateRunner::run_pass(Sharded& state, const Stage& stage, const Pass& pass) {
  const uint64_t tile = positions_of(pass.tile, stage.positions);
  std::vector<uint32_t> places = stage.positions;
  for (uint32_t& place : places) place = place_of(place, tile, state.local_qubits());
  const PassLayout layout{
      .places = places, .tile_qubits = count_bits(tile), .group_size = gpu_.tuning.group_size};

  for (size_t op = pass.first; op < pass.last;) {
    const PassRecords records = pack_pass(log_, op, pass.last, layout);
    uint64_t targets = 0;
    for (; op < records.last; ++op) targets |= mask_of(std::get<Gate>(log_.ops[op]).targets);
    const uint64_t offset = store(records.words);
    const GatesArguments arguments{.first_row = static_cast<uint32_t>(offset / kRowBytes),
                                   .first_entry = static_cast<uint32_t>((offset + records.table_bytes_at) /
                                                                        log_.header.amplitude_bytes()),
                                   .trips = records.trips,
                                   .turns = records.turns,
                                   .tile = static_cast<uint32_t>(tile)};
    // Idle invocations take time too, so a small tile costs as much as a full one.
    const uint64_t amplitudes =
        std::max(bit(layout.tile_qubits), uint64_t{layout.group_size} << slots_at(log_.header.width));
    const uint64_t cost = (kCopyCost + records.cost) * gpu_.product_cost(log_.header.width) * amplitudes;
    run_and_keep(state, Launch{arguments, positions_of(targets, stage.positions), cost});
  }
}

// Commands run in order, so records may be overwritten while the passes that read them still wait.
uint64_t GateRunner::store(std::span<const uint32_t> words) {
  if (used_bytes_ + words.size_bytes() > records_.bytes) {
    used_bytes_ = 0;
    plans_.clear();
    new_plan_whole_ = new_plan_whole_ && new_plan_.empty();
  }
  gpu_.queue.write(records_, used_bytes_, std::as_bytes(words));
  return std::exchange(used_bytes_, used_bytes_ + words.size_bytes());
}

void GateRunner::run_and_keep(Sharded& state, const Action& action) {
  if (new_plan_whole_) new_plan_.push_back(action);
  run(state, action);
}

void GateRunner::run(Sharded& state, const Action& action) {
  if (const auto* exchange = std::get_if<Exchange>(&action)) {
    state.exchange(*exchange);
    return;
  }
  const auto& launch = std::get<Launch>(action);
  GatesArguments arguments = launch.arguments;
  arguments.tiles = static_cast<uint32_t>(extract(state.live_in_shard(), ~arguments.tile));
  for (const uint64_t number : state.live_shards()) {
    arguments.shard = static_cast<uint32_t>(number);
    gpu_.queue.run({.kernel = gpu_.kernel(log_.header.width == 32 ? kGates32 : kGates64, tile_capacity_),
                    .input = &records_,
                    .shard = &state.shard(number),
                    .groups = bit(count_bits(arguments.tiles)),
                    .group_cost = launch.tile_cost},
                   arguments);
  }
  state.make_live(launch.targets);
}

}  // namespace ketseal::vulkan
