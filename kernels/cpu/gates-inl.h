// The loops that apply any matrices, or flips, to an unpacked block. Included once for each instruction
// set.
#if defined(KETSEAL_CPU_GATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_GATES_INL_H
#undef KETSEAL_CPU_GATES_INL_H
#else
#define KETSEAL_CPU_GATES_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/arithmetic-inl.h"
#include "support/bits.h"

// The arrays of vectors below are meant to live in registers, which needs every loop over them unrolled.
#define KETSEAL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

constexpr size_t kRowWords = 2 * kLanes;

template <bool kPerLane>
HWY_INLINE Words coefficient(const uint64_t* matrix, size_t number) {
  return kPerLane ? hn::Load(kWords, matrix + number * kLanes) : all(matrix[number]);
}

HWY_INLINE uint32_t combine(const std::array<uint32_t, 2>& bits, size_t choice) {
  return ((choice & 1) != 0 ? bits[0] : 0) | ((choice & 2) != 0 ? bits[1] : 0);
}

// Any gate with this many outer and inner targets. Like the other loops, it gives the faults.
template <class Math, size_t kOuter, size_t kInner, bool kPerLane, bool kReal>
HWY_NOINLINE Words apply_matrices(const Step& step, const uint64_t* HWY_RESTRICT matrices,
                                  uint64_t* HWY_RESTRICT block) {
  constexpr size_t kRows = size_t{1} << kOuter, kOrders = size_t{1} << kInner, kColumns = kRows * kOrders;
  const LaneOrder orders[] = {partners(0), partners(combine(step.target_lanes, 1)),
                              partners(combine(step.target_lanes, 2)),
                              partners(combine(step.target_lanes, 3))};
  uint64_t* rows[kRows];
  for (size_t k = 0; k < kRows; ++k)
    rows[k] = block + (combine(step.target_rows, k) | step.control_rows) * kRowWords;
  const uint32_t* matrix_of_row = step.matrix_of_row.empty() ? nullptr : step.matrix_of_row.data();
  const size_t free_rows = step.free_rows;
  Words faults = all(0);
  size_t row = 0;
  do {
    const uint64_t* matrix = matrices + (matrix_of_row != nullptr ? matrix_of_row[row] : 0);
    typename Math::Value re[kColumns], im[kColumns];
    KETSEAL_UNROLL for (size_t column = 0; column < kColumns; ++column) {
      const uint64_t* at = rows[column / kOrders] + row * kRowWords;
      Words stored_re = hn::Load(kWords, at), stored_im = hn::Load(kWords, at + kLanes);
      if (column % kOrders != 0) {
        stored_re = hn::TableLookupLanes(stored_re, orders[column % kOrders]);
        stored_im = hn::TableLookupLanes(stored_im, orders[column % kOrders]);
      }
      re[column] = Math::value(stored_re);
      im[column] = Math::value(stored_im);
    }
    KETSEAL_UNROLL for (size_t out = 0; out < kRows; ++out) {
      typename Math::Sum sum_re = Math::zero(), sum_im = Math::zero();
      KETSEAL_UNROLL for (size_t column = 0; column < kColumns; ++column) {
        const size_t cell = 2 * (out * kColumns + column);
        const auto entry_re = Math::factor(coefficient<kPerLane>(matrix, cell));
        sum_re = Math::add(sum_re, re[column], entry_re);
        sum_im = Math::add(sum_im, im[column], entry_re);
        if constexpr (!kReal) {
          const auto entry_im = Math::factor(coefficient<kPerLane>(matrix, cell + 1));
          sum_re = Math::subtract(sum_re, im[column], entry_im);
          sum_im = Math::add(sum_im, re[column], entry_im);
        }
      }
      hn::Store(Math::finish(sum_re, faults), kWords, rows[out] + row * kRowWords);
      hn::Store(Math::finish(sum_im, faults), kWords, rows[out] + row * kRowWords + kLanes);
    }
    row = next_subset(row, free_rows);
  } while (row != 0);
  return faults;
}

template <class Math, size_t kOuter, bool kReal = false>
HWY_INLINE Words apply_outer_matrices(const Step& step, const uint64_t* matrices, uint64_t* block) {
  return step.per_lane ? apply_matrices<Math, kOuter, 0, true, kReal>(step, matrices, block)
                       : apply_matrices<Math, kOuter, 0, false, kReal>(step, matrices, block);
}

// The coefficients that the selectors outside the block choose.
HWY_INLINE const uint64_t* coefficients_at(const Step& step, uint64_t index) {
  return step.coefficients.front().words.data() +
         gather(index, step.selectors_outside) * step.words_per_choice;
}

template <class Math>
HWY_INLINE Words apply_matrices(const Step& step, uint64_t index, uint64_t* block) {
  const uint64_t* matrices = coefficients_at(step, index);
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

HWY_NOINLINE void apply_flip(const Step& step, uint64_t* block) {
  const auto touched = (hn::Iota(kWords, 0) & all(step.control_lanes)) == all(step.control_lanes);
  const LaneOrder order = partners(step.target_lanes[0]);
  const size_t free_rows = step.free_rows, other = step.target_rows[0] * kRowWords;
  uint64_t* const first = block + step.control_rows * kRowWords;
  size_t row = 0;
  do {
    KETSEAL_UNROLL for (size_t part = 0; part < 2; ++part) {
      uint64_t* at = first + row * kRowWords + part * kLanes;
      const Words a = hn::Load(kWords, at);
      const Words b = other != 0 ? hn::Load(kWords, at + other) : hn::TableLookupLanes(a, order);
      if (other != 0) hn::Store(hn::IfThenElse(touched, a, b), kWords, at + other);
      hn::Store(hn::IfThenElse(touched, b, a), kWords, at);
    }
    row = next_subset(row, free_rows);
  } while (row != 0);
}

// The first row of a cycle gets what was left from the cycle before, until its own cycle closes on it.
HWY_NOINLINE void move_rows(std::span<const uint32_t> cycles, uint64_t* block) {
  Words carried_re = all(0), carried_im = all(0);
  for (const uint32_t row : cycles) {
    uint64_t* at = block + row * kRowWords;
    const Words re = hn::Load(kWords, at), im = hn::Load(kWords, at + kLanes);
    hn::Store(carried_re, kWords, at);
    hn::Store(carried_im, kWords, at + kLanes);
    carried_re = re;
    carried_im = im;
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
