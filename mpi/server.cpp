#include "mpi/server.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "api/probing.h"
#include "cli/progress.h"
#include "engine/ranks.h"
#include "support/error.h"
#include "support/memory.h"
#include "verifier/replay.h"

namespace ketseal::mpi {
namespace {

constexpr uint64_t kAlwaysCopiedBytes = uint64_t{1} << 20;

std::string entry_for(unsigned rank, const std::string& list) {
  std::vector<std::string> entries;
  for (size_t start = 0, comma = 0; comma != std::string::npos; start = comma + 1) {
    comma = list.find(',', start);
    entries.push_back(list.substr(start, comma - start));
  }
  return entries[rank % entries.size()];
}

// Ranks that leave the choice of a GPU open would all take the node's first, so they take turns at its like.
std::unique_ptr<Device> open_own_device(DeviceOptions options, const Oplog& log, size_t place_on_node) {
  std::unique_ptr<Device> device = open_device(options, log);
  const DeviceInfo chosen = device->info();
  if (chosen.implementation.backend != "vulkan" || options.device.starts_with("vulkan:")) return device;
  std::vector<DeviceInfo> alike = vulkan_devices();
  std::erase_if(alike, [&](const DeviceInfo& other) {
    return other.implementation.device != chosen.implementation.device ||
           other.implementation.driver != chosen.implementation.driver;
  });
  options.device = alike.at(place_on_node % alike.size()).id;
  return options.device == chosen.id ? std::move(device) : open_device(options, log);
}

}  // namespace

// Those that draw on the memory that this rank finds available. A limit on its address space is its alone.
uint64_t Server::ranks_here(uint64_t ranks) const {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return 1;
  return static_cast<uint64_t>(
      std::ranges::count_if(world_.node().ranks, [&](unsigned one) { return one < ranks; }));
}

void Server::require_room(uint64_t bytes, double checkpoint_bytes, unsigned ranks,
                          const std::string& what) const {
  if (device_ && device_->info().implementation.device_type == "discrete_gpu") return;
  const uint64_t here = ranks_here(ranks);
  const double besides = world_.rank() == 0 ? checkpoint_bytes : 0;
  require_memory(static_cast<double>(bytes) * static_cast<double>(here) + besides,
                 fmt::format("a node with {} of the {} shards of {}{}", here, ranks, what,
                             besides > 0 ? ", and a checkpoint's tables," : ""));
}

void Server::open(const Oplog& log, DeviceOptions options) {
  const Node& node = world_.node();
  if (options.threads == 0) options.threads = node.threads;
  options.device = entry_for(world_.rank(), options.device);
  const ShardShape shape = rank_shape(log.header, world_.size());
  site_ = std::make_unique<Site>(Site{world_, shape, part_for(world_.rank(), log, shape), options.threads});
  const auto place = static_cast<size_t>(std::ranges::find(node.ranks, world_.rank()) - node.ranks.begin());
  device_ = open_own_device(options, site_->part.log, place);
}

ProbedImplementation Server::probe(uint64_t seed) {
  return probe_for_run(*device_, site_->header().width, seed);
}

void Server::start(uint64_t state) {
  shards_.try_emplace(state, *site_, device_->start(site_->part.log)).first->second.clear_unless_first();
}

bool Server::has_room_for_copy() const {
  const uint64_t bytes = site_->header().state_bytes();
  return bytes <= kAlwaysCopiedBytes || bytes * ranks_here(ranks_in(site_->shape)) <= available_memory() / 2;
}

bool Server::copy(uint64_t state, uint64_t original) {
  std::unique_ptr<State> twin = shard(original).copy();
  return twin && shards_.try_emplace(state, *site_, std::move(twin)).second;
}

void Server::defer_signals() {
  cli::StopSignals::listen();
}

int Server::caught_signal() const {
  return cli::StopSignals::caught();
}

void Server::replay(const Oplog& log, const Request& request, unsigned ranks, unsigned threads,
                    uint64_t max_work) {
  const verifier::Peers peers{world_.rank(), ranks, [this](uint64_t peer, std::span<std::byte> bytes) {
                                world_.swap_bytes(static_cast<unsigned>(peer), bytes);
                              }};
  try {
    replayed_ =
        verifier::replay(log, request, threads != 0 ? threads : world_.node().threads, max_work, {}, peers);
  } catch (const Error& error) {
    // Any other fault is the op-log's, and every rank meets it at the same step.
    if (error.kind == ErrorKind::memory || error.kind == ErrorKind::device) throw;
    replay_fault_ = std::current_exception();
  }
}

Results Server::replayed() {
  if (replay_fault_) std::rethrow_exception(std::exchange(replay_fault_, nullptr));
  return std::move(replayed_);
}

}  // namespace ketseal::mpi
