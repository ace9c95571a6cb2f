#pragma once

#include <cstddef>
#include <stop_token>
#include <vector>

#include "oplog/frames/draws.h"
#include "oplog/frames/oplog.h"
#include "verifier/frames/clocks.h"

// The plain reading of specs/frames.md. It shares no code with the engine or the kernels.
namespace ketseal::frames {

// Upper bounds, with work in the units of verifier/cost.h.
struct ReplayCost {
  double setup_work = 0;  // Of constructing a Replay.
  double block_work = 0;  // Of the rows of one whole block.
  double setup_bytes = 0;
  double block_bytes = 0;  // For each thread, the rows included.
};

// Quick, whatever the op-log.
ReplayCost replay_cost(const Oplog& log, const Request& request);

class Replay {
 public:
  // Takes the reference sample, if the request needs it. The op-log must outlive this.
  Replay(const Oplog& log, Request request, std::stop_token stop = {});

  const Shape& shape() const { return shape_; }
  // The canonical bytes of some shots, such as one block. Several threads may call this at once.
  std::vector<std::byte> rows(const Batch& batch) const;

 private:
  const Oplog& log_;
  Request request_;
  std::stop_token stop_;
  Totals totals_;
  Shape shape_;
  PlainClocks clocks_;
  std::vector<bool> reference_;
};

}  // namespace ketseal::frames
