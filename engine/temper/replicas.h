#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oplog/temper/ladder.h"

namespace ketseal::temper {

// No field changes a result, and 0 takes the best for the device. Tests force each path.
struct Tuning {
  uint32_t blocks_at_once = 0;
  uint32_t rounds_per_pause = 0;
  uint32_t slice_sites = 0;     // CPU threads share out a lattice that is larger than this. A multiple of 4.
  bool all_thresholds = false;  // Compares with each, even where those of a temperature are alike.
};

// For Device::start_replicas(). The op-log and the device must outlive the replicas.
struct Job {
  const Oplog& log;
  Batch samples;
  Tuning tuning = {};
};

struct LoadedBlock {
  Batch samples;
  std::vector<Link> links;
  Ladder ladder;
};

// Some blocks on one device, which go from round to round together.
class Replicas {
 public:
  virtual ~Replicas() = default;

  // The most blocks that it takes at once; they fit the memory.
  virtual uint32_t capacity() const = 0;
  // Replaces those that it holds with these, which are consecutive.
  virtual void load(std::vector<LoadedBlock> blocks) = 0;
  virtual void advance(uint32_t first_round, uint32_t last_round) = 0;
  virtual std::vector<Records> records() = 0;
  virtual std::vector<Ladder> ladders() = 0;
};

}  // namespace ketseal::temper
