#include "kernels/cpu/frames/program.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ketseal::cpu {
namespace {

using frames::Kind;

Picker picker_of(const frames::Channel& channel, const frames::Thinning& thinning) {
  Picker picker{.clock = thinning.clock};
  std::ranges::copy(thinning.thresholds, picker.thresholds.begin());
  picker.thresholds.back() = frames::kCertain;
  for (size_t k = 0; k < channel.outcomes.size(); ++k)
    picker.flips.at(k) = static_cast<uint8_t>(channel.outcomes[k].flips | kAnyOutcome);
  uint8_t first = 0;
  for (uint64_t cell = 0; cell < picker.guide.size(); ++cell) {
    while (picker.thresholds.at(first) <= cell << Picker::kCellShift) ++first;
    picker.guide.at(cell) = first;
  }
  return picker;
}

bool loses_gauge(const std::vector<frames::Op>& ops, size_t op) {
  if (ops[op].kind != Kind::measure) return false;
  size_t next = op + 1;
  while (next < ops.size() && (ops[next].kind == Kind::noise || ops[next].kind == Kind::invert)) ++next;
  return next < ops.size() && ops[next].kind == Kind::reset && ops[next].targets == ops[op].targets;
}

}  // namespace

FrameProgram::FrameProgram(const frames::Oplog& log, frames::Request request)
    : log(log),
      request(std::move(request)),
      totals(frames::validate(log)),
      shape(frames::shape_of(log, totals, this->request)),
      reference((shape.bits() + 63) / 64) {
  const frames::Clocks exact = frames::clocks_of(log);
  for (const frames::Clock& clock : exact.clocks) {
    clocks.push_back({.exact = clock,
                      .number = static_cast<uint32_t>(clocks.size()),
                      .scale = 1 / std::log1p(static_cast<double>(clock.rate) * -0x1p-32)});
  }
  pickers.reserve(log.channels.size());
  for (size_t k = 0; k < log.channels.size(); ++k) {
    pickers.push_back(picker_of(log.channels[k], exact.channels[k]));
    clocks[pickers.back().clock].positions += frames::kGroupShots * totals.sites[k];
  }
  for (size_t op = 0; op < log.ops.size(); ++op) lost_gauge.push_back(loses_gauge(log.ops, op));
}

}  // namespace ketseal::cpu
