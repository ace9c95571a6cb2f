#include "kernels/cpu/steps.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "oplog/short_entries.h"
#include "support/bits.h"

namespace ketseal::cpu {
namespace {

// Sorts a gate's qubits by where they lie.
struct Places {
  uint64_t inner = 0;
  uint64_t outer = 0;
  unsigned lanes = 1;
  uint32_t rows = 1;

  explicit Places(const BlockShape& shape)
      : inner(low_bits(shape.lane_qubits)),
        outer(shape.qubits & ~inner),
        lanes(1U << shape.lane_qubits),
        rows(1U << count_bits(outer)) {}

  uint32_t row_bits(uint64_t qubits) const { return static_cast<uint32_t>(extract(qubits, outer)); }
};

// table[k] is the XOR of the values that the bits of k name.
std::vector<uint32_t> combinations(std::span<const uint32_t> values) {
  std::vector<uint32_t> table(bit(values.size()));
  for (size_t k = 1; k < table.size(); ++k) table[k] = table[k & (k - 1)] ^ values[lowest_bit(k)];
  return table;
}

Form form_of(const Gate& gate, int64_t one) {
  const bool real = std::all_of(gate.entries.begin(), gate.entries.end(), [](Fixed e) { return e.im == 0; });
  if (gate.targets.empty() && gate.controls.empty()) return Form::table;
  if (gate.targets.size() != 1 || !real) return Form::dense;
  if (!gate.selectors.empty()) return Form::real;
  const int64_t a = gate.entries[0].re, b = gate.entries[1].re, c = gate.entries[2].re,
                d = gate.entries[3].re;
  if (a == 0 && b == one && c == one && d == 0) return Form::flip;
  if (gate.controls.empty() && ((a == one && d == one) || (b == one && c == one))) return Form::shear;
  return Form::real;
}

// Rounding to nearest differs from the rule only at a tie. With an entry that has k trailing zeros, a tie
// needs a part of size 2^(29 - k) or more.
Range range_of(const Gate& gate, bool heed_ties) {
  constexpr int64_t kOne = int64_t{1} << 30;
  int64_t largest_row = gate.controls.empty() ? 1 : kOne;
  int trailing_zeros = 0;
  for (size_t row = 0; row < gate.entries.size(); row += gate.side()) {
    int64_t row_sum = 0;
    for (size_t k = row; k < row + gate.side(); ++k) {
      for (const int64_t part : {gate.entries[k].re, gate.entries[k].im}) {
        row_sum += std::abs(part);
        if (part % kOne != 0)
          trailing_zeros = std::max(trailing_zeros, std::countr_zero(static_cast<uint64_t>(part)));
      }
    }
    largest_row = std::max(largest_row, row_sum);
  }
  const double growth = static_cast<double>(largest_row) / kOne;
  const double first_tie = heed_ties ? static_cast<double>(kOne / 2 >> trailing_zeros) : 0x1p31;
  return {std::min(first_tie, (0x1p31 - 8) / growth), growth};
}

bool has_short_entries(const Op& op) {
  return std::ranges::all_of(std::get<Gate>(op).entries,
                             [](Fixed e) { return is_short(e.re) && is_short(e.im); });
}

void make_room(Step& step, size_t words) {
  step.coefficients.resize((words + kMaxLanes - 1) / kMaxLanes);
  if (step.among_short) step.float_pairs.resize(step.coefficients.size());
}

// An imaginary part meets exchanged parts, of which the first is subtracted.
void store(Step& step, size_t at, int64_t part, bool imaginary, uint32_t width) {
  step.coefficients[at / kMaxLanes].words[at % kMaxLanes] = coefficient_word(part, width);
  if (step.among_short)
    step.float_pairs[at / kMaxLanes].words[at % kMaxLanes] = float_pair(imaginary ? -part : part, part);
}

void add_shear(Step& step, const Gate& gate, const Places& places, uint32_t width) {
  const int64_t one = int64_t{1} << (width - 2);
  step.crossed = gate.entries[0].re != one || gate.entries[3].re != one;
  const std::array parts = {gate.entries[step.crossed ? 3 : 1].re, gate.entries[step.crossed ? 0 : 2].re};
  make_room(step, kMaxLanes);
  for (unsigned k = 0; k < std::max(places.lanes, 2U); ++k) {
    const bool second = (k & (step.inner_targets == 1 ? step.target_lanes[0] : 1)) != 0;
    store(step, k, parts[second ? 1 : 0], false, width);
  }
}

// Orders the matrices so that those of one block lie together. Gives each one's number in the gate, less the
// inner selectors' part.
std::vector<uint32_t> order_matrices(Step& step, const Gate& gate, const Places& places,
                                     uint32_t matrix_words) {
  std::vector<uint32_t> numbers, row_offsets(count_bits(places.outer));
  for (size_t k = 0; k < gate.selectors.size(); ++k) {
    if ((bit(gate.selectors[k]) & places.outer) == 0) continue;
    row_offsets[lowest_bit(places.row_bits(bit(gate.selectors[k])))] = 1U << numbers.size();
    numbers.push_back(1U << k);
  }
  step.words_per_choice = matrix_words << numbers.size();
  if (!numbers.empty() || step.form == Form::table) step.matrix_of_row = combinations(row_offsets);
  for (uint32_t& offset : step.matrix_of_row) offset *= matrix_words;
  for (size_t k = 0; k < gate.selectors.size(); ++k) {
    if ((bit(gate.selectors[k]) & (places.inner | places.outer)) != 0) continue;
    step.selectors_outside.push_back(gate.selectors[k]);
    numbers.push_back(1U << k);
  }
  return combinations(numbers);
}

void add_matrices(Step& step, const Gate& gate, const Places& places, uint32_t width) {
  step.per_lane =
      ((mask_of(gate.targets) | mask_of(gate.controls) | mask_of(gate.selectors)) & places.inner) != 0;
  const unsigned lanes = step.per_lane ? places.lanes : 1;
  uint64_t outer = 0;  // The bits of a matrix's row number that belong to outer targets.
  for (size_t k = 0; k < gate.targets.size(); ++k)
    outer |= (bit(gate.targets[k]) & places.outer) != 0 ? bit(k) : 0;
  const uint64_t inner = (gate.side() - 1) & ~outer;
  const auto cells = static_cast<uint32_t>(gate.side() << step.outer_targets);
  const uint32_t matrix_words = 2 * cells * lanes;
  const std::vector<uint32_t> numbers = order_matrices(step, gate, places, matrix_words);
  make_room(step, numbers.size() * matrix_words);

  for (unsigned lane = 0; lane < lanes; ++lane) {
    const bool touched = (lane & step.control_lanes) == step.control_lanes;
    const uint64_t lane_matrix = gather(lane, gate.selectors), lane_row = gather(lane, gate.targets);
    for (uint32_t cell = 0; cell < cells; ++cell) {
      const size_t row = deposit(cell / gate.side(), outer) | lane_row;
      const size_t column =
          deposit(cell % gate.side() >> step.inner_targets, outer) | (lane_row ^ deposit(cell, inner));
      const Fixed identity{row == column ? int64_t{1} << (width - 2) : 0, 0};
      size_t at = size_t{2} * cell * lanes + lane;
      for (const uint32_t number : numbers) {
        const Fixed& entry = touched ? gate.at(number | lane_matrix, row, column) : identity;
        store(step, at, entry.re, false, width);
        store(step, at + lanes, entry.im, true, width);
        at += matrix_words;
      }
    }
  }
}

Step make_step(const Gate& gate, const BlockShape& shape, bool among_short) {
  const Places places(shape);
  Step step{.form = form_of(gate, int64_t{1} << (shape.width - 2)), .among_short = among_short};
  for (const Qubit target : gate.targets) {
    if (target < shape.lane_qubits) {
      step.target_lanes[step.inner_targets++] = 1U << target;
    } else {
      step.target_rows[step.outer_targets++] = places.row_bits(bit(target));
    }
  }
  const uint64_t controls = mask_of(gate.controls);
  step.control_lanes = static_cast<uint32_t>(controls & places.inner);
  step.control_rows = places.row_bits(controls);
  step.controls_outside = controls & ~shape.qubits;
  step.free_rows = (places.rows - 1) & ~(step.control_rows | step.target_rows[0] | step.target_rows[1]);
  step.alike_rows = step.free_rows & ~places.row_bits(mask_of(gate.selectors));
  if (shape.width == 32) step.range = step.chain_range = range_of(gate, !among_short);
  if (step.form == Form::shear) add_shear(step, gate, places, shape.width);
  if (step.form != Form::shear && step.form != Form::flip) add_matrices(step, gate, places, shape.width);
  return step;
}

// Shears in a row make a chain while their targets differ and are all inner or all outer. A table may
// lead outer shears, and takes the registers of one.
void link_chain(std::span<Step> steps, unsigned max_chain) {
  Step& head = steps.front();
  uint32_t targets = head.target_rows[0] | head.target_lanes[0];
  for (; head.chain < std::min<size_t>(max_chain, steps.size()); ++head.chain) {
    const Step& next = steps[head.chain];
    const uint32_t target = next.target_rows[0] | next.target_lanes[0];
    if (next.form != Form::shear || next.inner_targets != head.inner_targets || (targets & target) != 0)
      break;
    targets |= target;
    const double growth = std::max(head.chain_range.growth, 1.0);
    // Each step's rounding adds at most 1 to the peak.
    const double safe_peak = next.range.safe_peak / growth - kMaxChain;
    head.chain_range = {std::min(head.chain_range.safe_peak, safe_peak), growth * next.range.growth};
  }
}

bool moves_rows(const Step& step) {
  return step.form == Form::flip && step.inner_targets == 0 && step.control_lanes == 0 &&
         step.controls_outside == 0;
}

// Flips that only exchange whole rows are one permutation, which costs about as much as two of them.
void link_row_moves(std::span<Step> steps, uint32_t rows) {
  steps = steps.first(std::min<size_t>(steps.size(), UINT8_MAX));
  steps = {steps.begin(), std::ranges::find_if_not(steps, moves_rows)};
  if (steps.size() < 3) return;
  Step& head = steps.front();
  head.chain = static_cast<uint8_t>(steps.size());
  std::vector<bool> listed(rows);
  for (uint32_t start = 0; start < rows; ++start) {
    const size_t known = head.row_cycles.size();
    for (uint32_t row = start; !listed[row];) {
      listed[row] = true;
      head.row_cycles.push_back(row);
      for (const Step& step : steps)
        row ^= (row & step.control_rows) == step.control_rows ? step.target_rows[0] : 0;
    }
    // A cycle closes on its first row, and a row that stays needs none.
    if (head.row_cycles.size() == known + 1) head.row_cycles.pop_back();
    if (head.row_cycles.size() > known) head.row_cycles.push_back(start);
  }
}

}  // namespace

uint64_t coefficient_word(int64_t part, uint32_t width) {
  return width == 32 ? std::bit_cast<uint64_t>(static_cast<double>(part) * 0x1p-30)
                     : static_cast<uint64_t>(part);
}

uint64_t float_pair(int64_t low, int64_t high) {
  const auto bits = [](int64_t part) { return std::bit_cast<uint32_t>(static_cast<float>(part) * 0x1p-30F); };
  return bits(low) | uint64_t{bits(high)} << 32;
}

std::vector<Step> make_steps(const std::vector<Op>& ops, size_t first, size_t last, const BlockShape& shape) {
  std::vector<Step> steps;
  steps.reserve(last - first);
  const std::span<const Op> gates = std::span(ops).subspan(first, last - first);
  const bool all_short = shape.width == 32 && shape.fuses && std::ranges::all_of(gates, has_short_entries);
  for (const Op& op : gates) steps.push_back(make_step(std::get<Gate>(op), shape, all_short));
  for (size_t k = 0; k < steps.size(); k += steps[k].form == Form::flip ? steps[k].chain : 1) {
    const std::span<Step> rest = std::span(steps).subspan(k);
    if (steps[k].form == Form::shear || steps[k].form == Form::table) link_chain(rest, shape.max_chain);
    if (moves_rows(steps[k])) link_row_moves(rest, Places(shape).rows);
  }
  return steps;
}

}  // namespace ketseal::cpu
