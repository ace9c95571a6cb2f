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

// It takes eight independent vectors to keep the multipliers busy.
constexpr size_t kBusyQubits = kLanes == 8 ? 3 : kLanes == 4 ? 2 : 0;

// Shears on different outer targets, for a set of rows that meet only each other. The X of a crossed one
// commutes exactly with the others, and waits for the store.
template <class Math, size_t kShears, size_t kQubits>
struct OuterShears {
  static constexpr size_t kRows = size_t{1} << kQubits;

  typename Math::Factor upper[HWY_MAX(kShears, 1)], lower[HWY_MAX(kShears, 1)];
  size_t offsets[kRows] = {};  // Of the rows, in words.
  size_t crossed = 0;
  size_t free_words;

  // In a block with too few rows, some stand in the set twice.
  HWY_INLINE OuterShears(const Step* steps, size_t words) : free_words(words) {
    KETSEAL_UNROLL for (size_t k = 0; k < kQubits; ++k) {
      size_t stride = free_words & -free_words;
      if (k + 1 <= kShears) {
        upper[k] = Math::factor(all(Math::coefficients(steps[k])[0]));
        lower[k] = Math::factor(all(Math::coefficients(steps[k])[1]));
        stride = steps[k].target_rows[0] * kRowWords<Math>;
        crossed |= steps[k].crossed ? stride : 0;
      }
      for (size_t v = 0; v < bit(k); ++v) offsets[bit(k) + v] = offsets[v] | stride;
      free_words &= ~stride;
    }
  }

  // A real matrix never mixes real and imaginary parts, so `x` holds one vector of each row.
  HWY_INLINE void apply_and_store(Words (&x)[kRows], uint64_t* first, Faults<Math>& faults) const {
    KETSEAL_UNROLL for (size_t k = 0; k != kShears; ++k) {
      KETSEAL_UNROLL for (size_t pair = 0; pair < kRows / 2; ++pair) {
        const size_t v = pair + (pair & -bit(k));
        const Words a = x[v], b = x[v | bit(k)];
        const auto value_a = Math::value(a, faults[2 * pair]), value_b = Math::value(b, faults[2 * pair + 1]);
        x[v] = Math::finish(Math::add(Math::start(a), value_b, upper[k]), faults[pair]);
        x[v | bit(k)] = Math::finish(Math::add(Math::start(b), value_a, lower[k]), faults[pair]);
      }
    }
    KETSEAL_UNROLL for (size_t v = 0; v < kRows; ++v) hn::Store(x[v], kWords, first + (offsets[v] ^ crossed));
  }
};

template <class Math, size_t kShears>
HWY_NOINLINE bool apply_outer_shears(const Step* steps, uint64_t* HWY_RESTRICT block) {
  const OuterShears<Math, kShears, HWY_MAX(kShears, kBusyQubits)> shears(
      steps, steps->free_rows * kRowWords<Math> | (Math::kParts - 1) * kLanes);
  Faults<Math> faults;
  size_t at = 0;
  do {
    Words x[shears.kRows];
    KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) x[v] =
        hn::Load(kWords, block + at + shears.offsets[v]);
    shears.apply_and_store(x, block + at, faults);
    at = next_subset(at, shears.free_words);
  } while (at != 0);
  return faults.any();
}

// The first step is a table.
template <class Math, size_t kShears, bool kPerLane>
HWY_NOINLINE bool apply_table_and_shears(const Step* steps, uint64_t index, uint64_t* HWY_RESTRICT block) {
  const OuterShears<Math, kShears, HWY_MAX(kShears + Math::kParts, kBusyQubits + 1) - Math::kParts> shears(
      steps + 1, steps->free_rows * kRowWords<Math>);
  const uint32_t* entry_of_row = steps->matrix_of_row.data();
  const uint64_t* table = coefficients_at<Math>(*steps, index);
  size_t entry_offsets[shears.kRows];
  KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) entry_offsets[v] =
      entry_of_row[shears.offsets[v] / kRowWords<Math>];
  Faults<Math> faults;
  size_t at = 0;
  do {
    const uint64_t* entries = table + entry_of_row[at / kRowWords<Math>];
    Words x[Math::kParts][shears.kRows];
    KETSEAL_UNROLL for (size_t v = 0; v < shears.kRows; ++v) {
      RowSum<Math> sum;
      sum.template add<kPerLane>(load_row(block + at + shears.offsets[v], faults, v, InPlace()),
                                 entries + entry_offsets[v], 0, faults[v]);
      KETSEAL_UNROLL for (size_t part = 0; part < Math::kParts; ++part) x[part][v] =
          Math::finish(sum.parts[part], faults[v / 2]);
    }
    KETSEAL_UNROLL for (size_t part = 0; part < Math::kParts; ++part)
        shears.apply_and_store(x[part], block + at + part * kLanes, faults);
    at = next_subset(at, shears.free_words);
  } while (at != 0);
  return faults.any();
}

template <class Math, size_t kChain>
HWY_NOINLINE bool apply_inner_shears(const Step* steps, uint64_t* HWY_RESTRICT block) {
  constexpr size_t kBatch = size_t{1} << kBusyQubits;
  typename Math::Factor factors[kChain];
  LaneOrder orders[kChain];
  uint32_t crossed = 0;
  KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
    factors[k] = Math::factor(coefficient<true>(Math::coefficients(steps[k]), 0));
    orders[k] = partners(steps[k].target_lanes[0]);
    crossed |= steps[k].crossed ? steps[k].target_lanes[0] : 0;
  }
  const LaneOrder last_order = partners(crossed);
  const size_t last_word = (steps[0].free_rows + 1) * kRowWords<Math> - 1;
  Faults<Math> faults;
  for (size_t at = 0; at < last_word + 1; at += kBatch * kLanes) {
    Words x[kBatch];
    KETSEAL_UNROLL for (size_t v = 0; v < kBatch; ++v) x[v] =
        hn::Load(kWords, block + at + (v * kLanes & last_word));
    KETSEAL_UNROLL for (size_t k = 0; k < kChain; ++k) {
      KETSEAL_UNROLL for (size_t v = 0; v < kBatch; ++v) {
        const auto partner = Math::value(hn::TableLookupLanes(x[v], orders[k]), faults[v]);
        x[v] = Math::finish(Math::add(Math::start(x[v]), partner, factors[k]), faults[v / 2]);
      }
    }
    KETSEAL_UNROLL for (size_t v = 0; v < kBatch; ++v)
        hn::Store(hn::TableLookupLanes(x[v], last_order), kWords, block + at + (v * kLanes & last_word));
  }
  return faults.any();
}

// Applies a chain of `count` steps, at most kChain, that are no flips.
template <class Math, size_t kChain = 1>
HWY_INLINE bool apply_steps(const Step* steps, size_t count, uint64_t index, uint64_t* block) {
  if constexpr (kChain > 1) {
    if (count < kChain) return apply_steps<Math, kChain - 1>(steps, count, index, block);
  } else if (steps->form != Form::shear && (Math::kParts == 2 || steps->form != Form::table)) {
    return apply_matrices<Math>(*steps, index, block);
  }
  if constexpr (kChain > 1 || Math::kParts == 1) {
    if (steps->form == Form::table) {
      return steps->per_lane ? apply_table_and_shears<Math, kChain - 1, true>(steps, index, block)
                             : apply_table_and_shears<Math, kChain - 1, false>(steps, index, block);
    }
  }
  if constexpr (bit(kChain) <= kLanes) {
    if (steps->inner_targets == 1) return apply_inner_shears<Math, kChain>(steps, block);
  }
  return apply_outer_shears<Math, kChain>(steps, block);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
