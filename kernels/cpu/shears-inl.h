// The loops that apply a chain of shears in one trip through registers. Included once for each instruction
// set.
#if defined(KETSEAL_CPU_SHEARS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_SHEARS_INL_H
#undef KETSEAL_CPU_SHEARS_INL_H
#else
#define KETSEAL_CPU_SHEARS_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/gates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// Shears on different outer targets. The X of a crossed one commutes exactly with the others, and waits for
// the store.
template <class Math, size_t kShears>
struct OuterShears {
  static constexpr size_t kRows = size_t{1} << kShears;

  typename Math::Factor upper[kShears], lower[kShears];
  size_t rows[kRows] = {};
  size_t crossed = 0;
  size_t free_rows = SIZE_MAX;

  explicit HWY_INLINE OuterShears(const Step* steps) {
    KETSEAL_UNROLL for (size_t k = 0; k < kShears; ++k) {
      upper[k] = Math::factor(all(steps[k].coefficients[0].words[0]));
      lower[k] = Math::factor(all(steps[k].coefficients[0].words[1]));
      for (size_t v = 0; v < bit(k); ++v) rows[bit(k) + v] = rows[v] | steps[k].target_rows[0];
      crossed |= steps[k].crossed ? steps[k].target_rows[0] : 0;
      free_rows &= steps[k].free_rows;
    }
  }

  // A real matrix never mixes real and imaginary parts, so `x` holds only one of them.
  HWY_INLINE void apply_and_store(Words (&x)[kRows], uint64_t* first, Words& faults) const {
    KETSEAL_UNROLL for (size_t k = 0; k < kShears; ++k) {
      KETSEAL_UNROLL for (size_t v = 0; v < kRows; ++v) {
        if ((v & bit(k)) != 0) continue;
        const Words a = x[v], b = x[v | bit(k)];
        x[v] = Math::finish(Math::add(Math::start(a), Math::value(b), upper[k]), faults);
        x[v | bit(k)] = Math::finish(Math::add(Math::start(b), Math::value(a), lower[k]), faults);
      }
    }
    KETSEAL_UNROLL for (size_t v = 0; v < kRows; ++v)
        hn::Store(x[v], kWords, first + (rows[v] ^ crossed) * kRowWords);
  }
};

template <class Math, size_t kShears>
HWY_NOINLINE Words apply_outer_shears(const Step* steps, uint64_t* HWY_RESTRICT block) {
  const OuterShears<Math, kShears> shears(steps);
  const size_t free_words = shears.free_rows * kRowWords | kLanes;
  Words faults = all(0);
  size_t at = 0;
  do {
    Words x[shears.kRows];
    KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) x[v] =
        hn::Load(kWords, block + at + shears.rows[v] * kRowWords);
    shears.apply_and_store(x, block + at, faults);
    at = next_subset(at, free_words);
  } while (at != 0);
  return faults;
}

// The first step is a table.
template <class Math, size_t kShears, bool kPerLane>
HWY_NOINLINE Words apply_table_and_shears(const Step* steps, uint64_t index, uint64_t* HWY_RESTRICT block) {
  const OuterShears<Math, kShears> shears(steps + 1);
  const uint32_t* entry_of_row = steps->matrix_of_row.data();
  const uint64_t* table = coefficients_at(*steps, index);
  size_t entry_offsets[shears.kRows];
  KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) entry_offsets[v] = entry_of_row[shears.rows[v]];
  Words faults = all(0);
  size_t row = 0;
  do {
    uint64_t* const first = block + row * kRowWords;
    const uint64_t* entries = table + entry_of_row[row];
    Words x_re[shears.kRows], x_im[shears.kRows];
    KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) {
      const auto re = Math::value(hn::Load(kWords, first + shears.rows[v] * kRowWords));
      const auto im = Math::value(hn::Load(kWords, first + shears.rows[v] * kRowWords + kLanes));
      const auto entry_re = Math::factor(coefficient<kPerLane>(entries + entry_offsets[v], 0));
      const auto entry_im = Math::factor(coefficient<kPerLane>(entries + entry_offsets[v], 1));
      x_re[v] = Math::finish(Math::subtract(Math::add(Math::zero(), re, entry_re), im, entry_im), faults);
      x_im[v] = Math::finish(Math::add(Math::add(Math::zero(), im, entry_re), re, entry_im), faults);
    }
    shears.apply_and_store(x_re, first, faults);
    shears.apply_and_store(x_im, first + kLanes, faults);
    row = next_subset(row, shears.free_rows);
  } while (row != 0);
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

// Applies a chain of `count` steps, at most kChain, that are no flips.
template <class Math, size_t kChain = 1>
HWY_INLINE Words apply_steps(const Step* steps, size_t count, uint64_t index, uint64_t* block) {
  if constexpr (kChain > 1) {
    if (count < kChain) return apply_steps<Math, kChain - 1>(steps, count, index, block);
    if (steps->form == Form::table) {
      return steps->per_lane ? apply_table_and_shears<Math, kChain - 1, true>(steps, index, block)
                             : apply_table_and_shears<Math, kChain - 1, false>(steps, index, block);
    }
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
