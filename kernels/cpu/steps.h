#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

// The records that the CPU kernels run.
//
// A block is the amplitudes that differ only in a few qubits. It is unpacked in rows, with a 64-bit lane for
// each amplitude. The block's lowest qubits number the lanes and are called inner; the others number the rows
// and are called outer.
namespace ketseal::cpu {

constexpr unsigned kMaxLaneQubits = 3;
constexpr unsigned kMaxLanes = 1U << kMaxLaneQubits;
constexpr unsigned kMaxChain = 4;

// Aligned for any vector.
struct alignas(64) Line {
  std::array<uint64_t, kMaxLanes> words;
};

enum class Form : uint8_t {
  dense,
  table,  // No targets and no controls.
  real,   // One target, and no imaginary parts.
  shear,  // [[1, t], [u, 1]] with real t and u, perhaps followed by X; no controls or selectors.
  flip,   // X, perhaps with controls.
};

// While no part is as large as `safe_peak`, the fused product is exact and nothing overflows. A peak grows by
// at most the factor `growth`, rounding aside.
struct Range {
  double safe_peak = 0;
  double growth = 1;
};

// One gate, laid out for one shape of block.
struct Step {
  Form form = Form::dense;
  uint8_t outer_targets = 0;
  uint8_t inner_targets = 0;
  bool per_lane = false;  // A coefficient is a whole vector, and not one word for all lanes.
  bool crossed = false;   // The shear is followed by X.
  // All steps that were made with this one have short entries. Their ranges then leave ties to the kernels.
  bool among_short = false;
  // Steps, this one first, that one trip through registers can apply: shears, perhaps after a table, or
  // flips.
  uint8_t chain = 1;
  Range range;        // Of this step.
  Range chain_range;  // Of its chain.

  std::vector<uint32_t> row_cycles;  // Of a chain of flips: each of these rows moves to the next.

  std::array<uint32_t, 2> target_rows{};   // The bit of the row number for each outer target.
  std::array<uint32_t, 2> target_lanes{};  // The bit of the lane number for each inner target.
  uint32_t control_rows = 0;
  uint32_t control_lanes = 0;
  uint32_t free_rows = 0;   // The bits that are neither targets nor controls.
  uint32_t alike_rows = 0;  // Nor selectors.

  uint64_t controls_outside = 0;
  std::vector<Qubit> selectors_outside;
  uint32_t words_per_choice = 0;        // Of coefficients, for each value of the selectors outside the block.
  std::vector<uint32_t> matrix_of_row;  // Where a row's matrix starts among them; if empty, always at 0.

  // A matrix is indexed by outer row, outer column, the inner targets in which row and column differ, and re
  // or im. A shear has t and u. At width 32 a coefficient is a double, the entry / 2^30; at width 64 it is
  // the entry.
  std::vector<Line> coefficients;
  // The same for short entries, as two floats: those that an amplitude, or its exchanged parts, are
  // multiplied by.
  std::vector<Line> float_pairs;
};

struct BlockShape {
  uint64_t qubits = 0;       // They include the lowest kMaxLaneQubits.
  unsigned lane_qubits = 0;  // Of the kernels.
  unsigned max_chain = 1;    // Of the kernels.
  uint32_t width = 32;
  bool fuses = false;  // Of the kernels.
};

// The steps for the gates from `first` up to `last`, whose targets lie in the block.
std::vector<Step> make_steps(const std::vector<Op>& ops, size_t first, size_t last, const BlockShape& shape);

uint64_t coefficient_word(int64_t part, uint32_t width);
uint64_t float_pair(int64_t low, int64_t high);

}  // namespace ketseal::cpu
