// The loops that apply any matrices, or flips, to an unpacked block. Included once for each instruction
// set.
#if defined(KETSEAL_CPU_GATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_GATES_INL_H
#undef KETSEAL_CPU_GATES_INL_H
#else
#define KETSEAL_CPU_GATES_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/rows-inl.h"
#include "support/bits.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

HWY_INLINE uint32_t combine(const std::array<uint32_t, 2>& bits, size_t choice) {
  return ((choice & 1) != 0 ? bits[0] : 0) | ((choice & 2) != 0 ? bits[1] : 0);
}

// Any gate with this many outer and inner targets. Like the other loops, it tells whether it failed.
template <class Math, size_t kOuter, size_t kInner, bool kPerLane, bool kReal>
HWY_NOINLINE bool apply_matrices(const Step& step, const uint64_t* HWY_RESTRICT matrices,
                                 uint64_t* HWY_RESTRICT block) {
  constexpr size_t kRows = size_t{1} << kOuter, kOrders = size_t{1} << kInner, kColumns = kRows * kOrders;
  const LaneOrder orders[] = {partners(0), partners(combine(step.target_lanes, 1)),
                              partners(combine(step.target_lanes, 2)),
                              partners(combine(step.target_lanes, 3))};
  uint64_t* rows[kRows];
  for (size_t k = 0; k < kRows; ++k)
    rows[k] = block + (combine(step.target_rows, k) | step.control_rows) * kRowWords<Math>;
  const uint32_t* matrix_of_row = step.matrix_of_row.empty() ? nullptr : step.matrix_of_row.data();
  // Each sum waits for its last product, so it takes eight of them to keep the multipliers busy. Where no
  // two rows share a matrix, each is done twice.
  constexpr size_t kBatch = Math::kParts == 1 && kLanes == 8 ? 2 : 1;
  const size_t apart = kBatch == 2 ? step.alike_rows & -step.alike_rows : 0,
               free_rows = step.free_rows & ~apart;
  Faults<Math> faults;
  size_t first = 0;
  do {
    const uint64_t* matrix = matrices + (matrix_of_row != nullptr ? matrix_of_row[first] : 0);
    RowSum<Math> sums[kBatch][kRows];
    KETSEAL_UNROLL for (size_t column = 0; column < kColumns; ++column) {
      KETSEAL_UNROLL for (size_t k = 0; k < kBatch; ++k) {
        const uint64_t* at = rows[column / kOrders] + (first + k * apart) * kRowWords<Math>;
        const Operand<Math> operand = column % kOrders == 0
                                          ? load_row(at, faults, column, InPlace())
                                          : load_row(at, faults, column, Reordered{orders[column % kOrders]});
        KETSEAL_UNROLL for (size_t out = 0; out < kRows; ++out) sums[k][out].template add<kPerLane, kReal>(
            operand, matrix, out * kColumns + column, faults[k * kRows + out]);
      }
    }
    KETSEAL_UNROLL for (size_t k = 0; k < kBatch * kRows; ++k) {
      uint64_t* at = rows[k % kRows] + (first + k / kRows * apart) * kRowWords<Math>;
      KETSEAL_UNROLL for (size_t part = 0; part < Math::kParts; ++part) hn::Store(
          Math::finish(sums[k / kRows][k % kRows].parts[part], faults[k]), kWords, at + part * kLanes);
    }
    first = next_subset(first, free_rows);
  } while (first != 0);
  return faults.any();
}

template <class Math, size_t kOuter, bool kReal = false>
HWY_INLINE bool apply_outer_matrices(const Step& step, const uint64_t* matrices, uint64_t* block) {
  return step.per_lane ? apply_matrices<Math, kOuter, 0, true, kReal>(step, matrices, block)
                       : apply_matrices<Math, kOuter, 0, false, kReal>(step, matrices, block);
}

// The coefficients that the selectors outside the block choose.
template <class Math>
HWY_INLINE const uint64_t* coefficients_at(const Step& step, uint64_t index) {
  return Math::coefficients(step) + gather(index, step.selectors_outside) * step.words_per_choice;
}

template <class Math>
HWY_INLINE bool apply_matrices(const Step& step, uint64_t index, uint64_t* block) {
  const uint64_t* matrices = coefficients_at<Math>(step, index);
  if (step.form == Form::real) {
    return step.inner_targets == 0 ? apply_outer_matrices<Math, 1, true>(step, matrices, block)
                                   : apply_matrices<Math, 0, 1, true, true>(step, matrices, block);
  }
  switch (step.outer_targets + 3 * step.inner_targets) {
    case 0: return apply_outer_matrices<Math, 0>(step, matrices, block);
    case 1: return apply_outer_matrices<Math, 1>(step, matrices, block);
    case 2: return apply_outer_matrices<Math, 2>(step, matrices, block);
    case 3: return apply_matrices<Math, 0, 1, true, false>(step, matrices, block);
    case 4: return apply_matrices<Math, 1, 1, true, false>(step, matrices, block);
    default: return apply_matrices<Math, 0, 2, true, false>(step, matrices, block);
  }
}

template <size_t kParts>
HWY_NOINLINE void apply_flip(const Step& step, uint64_t* block) {
  const auto touched = (hn::Iota(kWords, 0) & all(step.control_lanes)) == all(step.control_lanes);
  const LaneOrder order = partners(step.target_lanes[0]);
  const size_t free_rows = step.free_rows, other = step.target_rows[0] * kParts * kLanes;
  uint64_t* const first = block + step.control_rows * kParts * kLanes;
  size_t row = 0;
  do {
    KETSEAL_UNROLL for (size_t part = 0; part < kParts; ++part) {
      uint64_t* at = first + (row * kParts + part) * kLanes;
      const Words a = hn::Load(kWords, at);
      const Words b = other != 0 ? hn::Load(kWords, at + other) : hn::TableLookupLanes(a, order);
      if (other != 0) hn::Store(hn::IfThenElse(touched, a, b), kWords, at + other);
      hn::Store(hn::IfThenElse(touched, b, a), kWords, at);
    }
    row = next_subset(row, free_rows);
  } while (row != 0);
}

// The first row of a cycle gets what was left from the cycle before, until its own cycle closes on it.
template <size_t kParts>
HWY_NOINLINE void move_rows(std::span<const uint32_t> cycles, uint64_t* block) {
  Words carried[kParts] = {};
  for (const uint32_t row : cycles) {
    KETSEAL_UNROLL for (size_t part = 0; part < kParts; ++part) {
      uint64_t* at = block + (row * kParts + part) * kLanes;
      const Words found = hn::Load(kWords, at);
      hn::Store(carried[part], kWords, at);
      carried[part] = found;
    }
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
