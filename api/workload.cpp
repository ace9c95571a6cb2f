#include "api/workload.h"

#include <algorithm>
#include <cmath>

#include "support/bits.h"

namespace ketseal {
namespace {

// A part of an entry multiplies both parts of an amplitude, unless it is 0 or ±1.
double products_per_amplitude(const Gate& gate, int64_t one) {
  const auto products = [one](int64_t part) { return part == 0 || part == one || part == -one ? 0 : 2; };
  double total = 0;
  for (const Fixed& entry : gate.entries) total += products(entry.re) + products(entry.im);
  return total / static_cast<double>(gate.matrices() * gate.side() * bit(gate.controls.size()));
}

}  // namespace

Workload workload_of(const Oplog& log, const TileShape& shape) {
  const Header& header = log.header;

  Workload work;
  uint64_t live = 0;
  const auto live_share = [&] { return std::ldexp(1, -static_cast<int>(header.qubits - count_bits(live))); };
  for (const Pass& pass : plan_passes(log.ops, 0, log.ops.size(), shape)) {
    for (size_t op = pass.first; op < pass.last; ++op) {
      const auto& gate = std::get<Gate>(log.ops[op]);
      live |= mask_of(gate.targets);
      work.products_per_amplitude += live_share() * products_per_amplitude(gate, header.one());
    }
    work.gates += pass.last - pass.first;
    work.bytes_moved += 2 * live_share() * static_cast<double>(header.state_bytes());
    ++work.passes;
  }
  return work;
}

}  // namespace ketseal
