#include "engine/vulkan/slices.h"

#include <algorithm>
#include <chrono>
#include <vector>

#include "engine/passes.h"

namespace ketseal::vulkan {
namespace {

constexpr std::chrono::milliseconds kShortSlice{200}, kLongSlice{800};
constexpr unsigned kLowQubits = 3;

// Where GateRunner's passes end, with the device's own tiles.
std::vector<size_t> pass_ends(const Sharded& state, const Oplog& log, size_t first, size_t last) {
  const unsigned tile_qubits = std::min(
      lowest_bit(state.gpu().tuning.tile_bytes / log.header.amplitude_bytes()), state.local_qubits());
  const unsigned low_qubits = std::min(kLowQubits, tile_qubits - 2);
  std::vector<size_t> ends;
  for (const Stage& stage :
       plan_stages(log.ops, first, last, {state.qubits(), state.local_qubits(), low_qubits})) {
    for (const Pass& pass :
         plan_passes(log.ops, stage.first, stage.last, {stage.local, tile_qubits, low_qubits}))
      ends.push_back(pass.last);
  }
  return ends;
}

}  // namespace

void Slicer::slice(const Sharded& state, const Oplog& log, size_t first, size_t last,
                   const std::function<void(size_t, size_t)>& run, const std::function<void(size_t)>& pause) {
  const std::vector<size_t> ends = pass_ends(state, log, first, last);
  for (size_t done = passes_; done < ends.size(); done += passes_) {
    const auto start = std::chrono::steady_clock::now();
    run(first, ends[done - 1]);
    const auto took = std::chrono::steady_clock::now() - start;
    if (took < kShortSlice) passes_ *= 2;
    if (took > kLongSlice) passes_ = (passes_ + 1) / 2;
    first = ends[done - 1];
    pause(first);
  }
  run(first, last);
}

}  // namespace ketseal::vulkan
