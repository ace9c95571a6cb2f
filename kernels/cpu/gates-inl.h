// The loops that apply one step, or a chain of them, to an unpacked block. Included once for each instruction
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

template <class Math>
HWY_INLINE Words apply_matrices(const Step& step, uint64_t index, uint64_t* block) {
  const uint64_t* matrices =
      step.coefficients.front().words.data() + gather(index, step.selectors_outside) * step.words_per_choice;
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

// A real matrix never mixes real and imaginary parts, so shears take one vector of a row at a time. Each X of
// a crossed shear commutes exactly with the shears on other qubits, and waits for the store.
template <class Math, size_t kChain>
HWY_NOINLINE Words apply_outer_shears(const Step* steps, uint64_t* HWY_RESTRICT block) {
  constexpr size_t kVectors = size_t{1} << kChain;
  typename Math::Factor upper[kChain], lower[kChain];
  size_t offsets[kVectors] = {};
  size_t crossed = 0, free_rows = steps[0].free_rows;
  KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
    upper[k] = Math::factor(all(steps[k].coefficients[0].words[0]));
    lower[k] = Math::factor(all(steps[k].coefficients[0].words[1]));
    const size_t offset = steps[k].target_rows[0] * kRowWords;
    for (size_t v = 0; v < bit(k); ++v) offsets[bit(k) + v] = offsets[v] + offset;
    crossed |= steps[k].crossed ? offset : 0;
    free_rows &= steps[k].free_rows;
  }
  const size_t free_words = free_rows * kRowWords | kLanes;
  Words faults = all(0);
  size_t at = 0;
  do {
    Words x[kVectors];
    KETSEAL_UNROLL for (size_t v = 0; v < kVectors; ++v) x[v] = hn::Load(kWords, block + at + offsets[v]);
    KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
      KETSEAL_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        if ((v & bit(k)) != 0) continue;
        const Words a = x[v], b = x[v | bit(k)];
        x[v] = Math::finish(Math::add(Math::start(a), Math::value(b), upper[k]), faults);
        x[v | bit(k)] = Math::finish(Math::add(Math::start(b), Math::value(a), lower[k]), faults);
      }
    }
    KETSEAL_UNROLL for (size_t v = 0; v < kVectors; ++v)
        hn::Store(x[v], kWords, block + at + (offsets[v] ^ crossed));
    at = next_subset(at, free_words);
  } while (at != 0);
  return faults;
}

template <class Math, size_t kChain>
HWY_NOINLINE Words apply_inner_shears(const Step* steps, uint64_t* HWY_RESTRICT block) {
  constexpr size_t kBatch = 2;
  typename Math::Factor factors[kChain];
  LaneOrder orders[kChain];
  uint32_t crossed = 0;
  KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
    factors[k] = Math::factor(coefficient<true>(steps[k].coefficients[0].words.data(), 0));
    orders[k] = partners(steps[k].target_lanes[0]);
    crossed |= steps[k].crossed ? steps[k].target_lanes[0] : 0;
  }
  const LaneOrder last_order = partners(crossed);
  const size_t words = (steps[0].free_rows + 1) * kRowWords;
  Words faults = all(0);
  for (uint64_t* at = block; at < block + words; at += kBatch * kLanes) {
    KETSEAL_UNROLL for (size_t v = 0; v < kBatch; ++v) {
      Words x = hn::Load(kWords, at + v * kLanes);
      KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
        const auto partner = Math::value(hn::TableLookupLanes(x, orders[k]));
        x = Math::finish(Math::add(Math::start(x), partner, factors[k]), faults);
      }
      hn::Store(hn::TableLookupLanes(x, last_order), kWords, at + v * kLanes);
    }
  }
  return faults;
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

// Applies `chain` steps, at most kChain, of any form but a flip.
template <class Math, size_t kChain = 1>
HWY_INLINE Words apply_steps(const Step* steps, size_t chain, uint64_t index, uint64_t* block) {
  if constexpr (kChain > 1) {
    if (chain < kChain) return apply_steps<Math, kChain - 1>(steps, chain, index, block);
  } else if (steps->form != Form::shear) {
    return apply_matrices<Math>(*steps, index, block);
  }
  if constexpr (bit(kChain) <= kLanes) {
    if (steps->inner_targets == 1) return apply_inner_shears<Math, kChain>(steps, block);
  }
  return apply_outer_shears<Math, kChain>(steps, block);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
