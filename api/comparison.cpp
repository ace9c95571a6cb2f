#include "api/comparison.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <variant>
#include <vector>

#include "engine/engine.h"
#include "oplog/flow.h"
#include "support/bits.h"
#include "support/memory.h"

namespace ketseal {
namespace {

// A constant, or the source qubit that is measured.
using BitOrigin = std::variant<bool, size_t>;

// A qubit that is idle in `other` reads 0, which one compiler may know and another may measure.
std::vector<BitOrigin> bit_origins(const Oplog& log, const Header& other) {
  const Flow flow(log);
  Cursor cursor = flow.start();
  for (flow.advance(cursor); cursor.op < log.ops.size(); flow.advance(cursor)) flow.pass_gates(cursor);

  const Header& header = log.header;
  std::vector<BitOrigin> origins;
  for (uint32_t k = 0; k < header.register_bits(); ++k)
    origins.emplace_back(read_bits(cursor.bits, {k, 1}) != 0);
  std::vector<BitOrigin> of_qubit(header.qubits, false);
  for (size_t source = 0; source < header.layout.size(); ++source) {
    if (header.layout[source] && other.layout[source]) of_qubit[*header.layout[source]] = source;
  }
  for (const Measure& measure : header.readout) origins[measure.bit] = of_qubit[measure.qubit];
  return origins;
}

// The header without the source qubits that are idle in `other` too.
Header without_shared_idle(const Header& header, const Header& other) {
  Header result = header;
  result.layout.clear();
  for (size_t source = 0; source < header.layout.size(); ++source) {
    if (header.layout[source] || other.layout[source]) result.layout.push_back(header.layout[source]);
  }
  return result;
}

void visit_state(const Oplog& log, const Header& order, const DeviceOptions& options,
                 const std::function<void(std::span<const Fixed>)>& visit) {
  simulate(*open_device(options, log), log, {},
           {.threads = host_threads(options),
            .inspect = [&](State& state) { read_in_source_order(state, order, visit); }});
}

}  // namespace

bool same_declarations(const Header& a, const Header& b) {
  return a.layout.size() == b.layout.size() &&
         std::ranges::equal(a.registers, b.registers, {}, &Register::bits, &Register::bits);
}

bool same_readout(const Oplog& a, const Oplog& b) {
  return bit_origins(a, b.header) == bit_origins(b, a.header);
}

double state_distance(const Oplog& a, const Oplog& b, const DeviceOptions& options) {
  const Header order_a = without_shared_idle(a.header, b.header);
  const auto qubits = static_cast<unsigned>(order_a.layout.size());
  require_memory(std::ldexp(sizeof(Fixed), static_cast<int>(qubits)), "comparing the two states");
  std::vector<Fixed> first;
  first.reserve(bit(qubits));
  visit_state(a, order_a, options,
              [&](std::span<const Fixed> piece) { first.insert(first.end(), piece.begin(), piece.end()); });

  // Differences are exact, in the unit of width 64, since a double is coarser than that width's bounds.
  const Int128 scale_a = bit(64 - a.header.width), scale_b = bit(64 - b.header.width);
  const auto squared_difference = [&](int64_t part_a, int64_t part_b) {
    const auto difference = static_cast<double>(part_a * scale_a - part_b * scale_b);
    return difference * difference;
  };
  double sum = 0;
  auto next = first.begin();
  visit_state(b, without_shared_idle(b.header, a.header), options, [&](std::span<const Fixed> piece) {
    for (const Fixed& amplitude : piece) {
      sum += squared_difference(next->re, amplitude.re) + squared_difference(next->im, amplitude.im);
      ++next;
    }
  });
  return std::ldexp(std::sqrt(sum), -62);
}

}  // namespace ketseal
