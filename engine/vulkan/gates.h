#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <variant>
#include <vector>

#include "engine/passes.h"
#include "engine/vulkan/sharded.h"

namespace ketseal::vulkan {

// How gates are cut into passes, shards aside.
TileShape tile_shape(const Gpu& gpu, const Header& header);
// Visits, in order, the passes that run the gates from `first` up to `last`.
void for_each_pass(const Gpu& gpu, const Oplog& log, size_t first, size_t last,
                   const std::function<void(const Stage&, const Pass&)>& visit);

// Plans and runs the gates of one op-log, for a state and its copies. Records stay on the device, in a buffer
// of bounded size, so a range that is asked for again is only dispatched again. When it is full, all are
// forgotten.
class GateRunner {
 public:
  GateRunner(Gpu& gpu, const Oplog& log);

  // Queues the gates; an overflow shows when the queue finishes.
  void apply(Sharded& state, size_t first, size_t last);

 private:
  // A pass whose records are on the device.
  struct Launch {
    GatesArguments arguments{};
    uint64_t targets = 0;  // Their positions.
    uint64_t tile_cost = 0;
  };
  using Action = std::variant<Exchange, Launch>;

  void plan_and_run(Sharded& state, size_t first, size_t last);
  void run_pass(Sharded& state, const Stage& stage, const Pass& pass);
  uint64_t store(std::span<const uint32_t> words);
  void run_and_keep(Sharded& state, const Action& action);
  void run(Sharded& state, const Action& action);

  Gpu& gpu_;
  const Oplog& log_;
  uint32_t tile_capacity_;
  Buffer records_;
  uint64_t used_bytes_ = 0;
  std::map<std::pair<size_t, size_t>, std::vector<Action>> plans_;
  std::vector<Action> new_plan_;
  bool new_plan_whole_ = false;  // None of its records has been overwritten.
};

}  // namespace ketseal::vulkan
