#include "engine/frames/reference.h"

#include "engine/frames/tableau.h"
#include "oplog/frames/walk.h"
#include "support/bits.h"

namespace ketseal::frames {

std::vector<uint64_t> reference_row(const Job& job, const Shape& shape) {
  std::vector<uint64_t> row((shape.bits() + 63) / 64);
  if (shape.measurements == 0 || job.request.skip_reference) return row;

  Tableau state(job.log.qubits);
  uint64_t recorded = 0;
  const auto flip = [&](uint64_t record) { row[record / 64] ^= bit(record % 64); };
  const auto is_one = [&](uint64_t record) { return (row[record / 64] & bit(record % 64)) != 0; };
  for (Walk walk(job.log.ops, job.stop); const Op* op = walk.next();) {
    heed(job.stop);
    const auto each = [op](auto apply) {
      for (const uint32_t target : op->targets) apply(target);
    };
    const auto each_pair = [op](auto apply) {
      for (size_t k = 0; k < op->targets.size(); k += 2) apply(op->targets[k], op->targets[k + 1]);
    };
    switch (op->kind) {
      case Kind::h: each([&](uint32_t qubit) { state.h(qubit); }); break;
      case Kind::s: each([&](uint32_t qubit) { state.s(qubit); }); break;
      case Kind::cx: each_pair([&](uint32_t first, uint32_t second) { state.cx(first, second); }); break;
      case Kind::cz: each_pair([&](uint32_t first, uint32_t second) { state.cz(first, second); }); break;
      case Kind::pauli: each([&](uint32_t pauli) { state.pauli(pauli); }); break;
      case Kind::measure:
        each([&](uint32_t qubit) {
          if (state.measure(qubit)) flip(recorded);
          ++recorded;
        });
        break;
      case Kind::reset:
        each([&](uint32_t qubit) {
          if (state.measure(qubit)) state.pauli(pauli_x(qubit));
        });
        break;
      case Kind::pad: recorded += op->number; break;
      case Kind::invert: each([&](uint32_t lookback) { flip(recorded - lookback); }); break;
      case Kind::feedback:
        each_pair([&](uint32_t lookback, uint32_t pauli) {
          if (is_one(recorded - lookback)) state.pauli(pauli);
        });
        break;
      default: break;
    }
  }
  return row;
}

}  // namespace ketseal::frames
