#include "engine/vulkan/slices.h"

#include <chrono>
#include <vector>

#include "engine/vulkan/gates.h"

namespace ketseal::vulkan {
namespace {

constexpr std::chrono::milliseconds kShortSlice{200}, kLongSlice{800};

}  // namespace

void Slicer::slice(const Sharded& state, const Oplog& log, size_t first, size_t last,
                   const std::function<void(size_t, size_t)>& run, const std::function<void(size_t)>& pause) {
  std::vector<size_t> ends;
  for_each_pass(state.gpu(), log, first, last,
                [&](const Stage&, const Pass& pass) { ends.push_back(pass.last); });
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
