#include "engine/snapshot.h"

#include <algorithm>

#include "oplog/limits.h"

namespace ketseal {
namespace {

size_t loops_around(const Oplog& log, size_t op) {
  std::vector<bool> is_loop;
  for (const Op& earlier : std::span(log.ops).first(op)) {
    const bool loop = std::holds_alternative<Loop>(earlier);
    if (loop || std::holds_alternative<If>(earlier)) is_loop.push_back(loop);
    if (std::holds_alternative<End>(earlier)) is_loop.pop_back();
  }
  return static_cast<size_t>(std::count(is_loop.begin(), is_loop.end(), true));
}

bool fits(const Cursor& cursor, const Oplog& log) {
  return cursor.op <= log.ops.size() && cursor.steps <= limits::kStepsPerShot &&
         cursor.bits.size() == Flow(log).start().bits.size() &&
         cursor.trips.size() == loops_around(log, cursor.op);
}

}  // namespace

bool fits(const Snapshot& snapshot, const Oplog& log, const Request& request) {
  const std::vector<ShotStatus>& shots = snapshot.shots;
  if (shots.size() != std::max<uint64_t>(request.shots, 1)) return false;
  const auto count = [&](ShotStatus status) {
    return static_cast<size_t>(std::ranges::count(shots, status));
  };
  const size_t running = count(ShotStatus::running), finished = count(ShotStatus::finished);
  const size_t words = request.shots > 0 ? Readout(log.header).allocate(0).words : 0;
  return count(ShotStatus::waiting) + running + finished == shots.size() &&
         (running > 0 || shots.front() == ShotStatus::finished) &&
         (is_dynamic(log) || running == shots.size()) && snapshot.outcomes.size() == finished * words &&
         snapshot.expectations.size() == request.observables.size() && fits(snapshot.cursor, log);
}

}  // namespace ketseal
