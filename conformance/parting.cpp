#include "conformance/parting.h"

#include <cmath>

#include "support/error.h"

namespace ketseal::conformance {
namespace {

// In amplitudes visited.
bool every_prefix_is_cheap(const Oplog& log) {
  const auto ops = static_cast<double>(log.ops.size());
  return std::ldexp(ops * ops / 2, static_cast<int>(log.header.qubits)) <= 0x1p22;
}

}  // namespace

Oplog prefix_of(const Oplog& log, size_t count) {
  Oplog prefix{log.header, {log.ops.begin(), log.ops.begin() + static_cast<ptrdiff_t>(count)}};
  std::vector<bool> is_loop;
  for (const Op& op : prefix.ops) {
    const bool loop = std::holds_alternative<Loop>(op);
    if (loop || std::holds_alternative<If>(op)) is_loop.push_back(loop);
    if (std::holds_alternative<End>(op)) is_loop.pop_back();
  }
  for (; !is_loop.empty(); is_loop.pop_back()) {
    if (is_loop.back()) prefix.ops.emplace_back(Break{});
    prefix.ops.emplace_back(End{});
  }
  return prefix;
}

std::optional<Difference> find_parting(const Subject& first, const Subject& second, const Oplog& log,
                                       const Request& request, std::optional<double> tolerance) {
  const auto differ = [&](const Oplog& part, const Request& asked, Detail detail = Detail::results) {
    return compare(first(part, asked, detail), second(part, asked, detail), log.header.width, tolerance);
  };
  std::optional<Difference> found = differ(log, request);
  if (!found) return std::nullopt;
  // The shots of a static op-log all see one state.
  const Request asked = is_dynamic(log) ? request : Request{.seed = request.seed};
  if (asked.shots != request.shots && !differ(log, asked)) return found;

  // Prefixes shorter than `low` agree, as far as is known, and the one of `high` ops differs.
  size_t low = 0, high = log.ops.size();
  const auto try_prefix = [&](size_t count) {
    const std::optional<Difference> difference = differ(prefix_of(log, count), asked);
    if (difference) found = difference;
    (difference ? high : low) = difference ? count : count + 1;
  };
  const size_t growth = every_prefix_is_cheap(log) ? 1 : 2;
  while (low * growth < high) try_prefix(low * growth);
  while (low < high) try_prefix(low + (high - low) / 2);

  try {
    if (auto detailed = differ(prefix_of(log, high), asked, Detail::state)) found = detailed;
  } catch (const Error& error) {
    // With no room for copies of both states, the op and the digests must do.
    if (error.kind != ErrorKind::memory) throw;
  }
  if (high > 0) found->op = high - 1;
  return found;
}

}  // namespace ketseal::conformance
