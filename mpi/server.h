#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>

#include "api/devices.h"
#include "certs/run_statement.h"
#include "mpi/shard.h"
#include "oplog/job.h"

namespace ketseal::mpi {

// What one rank holds, and does when rank 0 calls on it. Rank 0 has one too. States go by numbers that rank 0
// gives them.
class Server {
 public:
  explicit Server(World& world) : world_(world) {}

  // Throws a memory error unless each of the first `ranks` ranks on this node can have so many bytes, and
  // rank 0 those for a checkpoint besides.
  void require_room(uint64_t bytes, double checkpoint_bytes, unsigned ranks, const std::string& what) const;

  // Opens this rank's device for its part of the op-log. Where `options.device` is a list, ranks take turns.
  void open(const Oplog& log, DeviceOptions options);
  ProbedImplementation probe(uint64_t seed);
  void start(uint64_t state);
  // Whether a copy would leave half of the node's free memory free.
  bool has_room_for_copy() const;
  // False if the device has no room.
  bool copy(uint64_t state, uint64_t original);
  void assign(uint64_t state, uint64_t original) { shard(state).assign(shard(original)); }
  void release(uint64_t state) { shards_.erase(state); }

  // From now on a signal to stop is kept for rank 0 to ask about, since the run has something to save.
  void defer_signals();
  int caught_signal() const;

  // Takes part in the reference replay, as one of the first `ranks` ranks.
  void replay(const Oplog& log, const Request& request, unsigned ranks, unsigned threads, uint64_t max_work);

  // These are not called from afar.
  Shard& shard(uint64_t state) { return shards_.at(state); }
  Device& device() { return *device_; }
  const Header& shard_header() const { return site_->header(); }
  // The replay's results, or the fault that it found in the op-log.
  Results replayed();

 private:
  uint64_t ranks_here(uint64_t ranks) const;

  World& world_;
  std::unique_ptr<Site> site_;
  std::unique_ptr<Device> device_;
  std::map<uint64_t, Shard> shards_;
  Results replayed_;
  std::exception_ptr replay_fault_;
};

}  // namespace ketseal::mpi
