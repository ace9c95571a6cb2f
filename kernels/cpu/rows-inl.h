// Complex products on the rows of a block, in any arithmetic. Included once for each instruction set.
#if defined(KETSEAL_CPU_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_ROWS_INL_H
#undef KETSEAL_CPU_ROWS_INL_H
#else
#define KETSEAL_CPU_ROWS_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/arithmetic-inl.h"

// The arrays of vectors in the kernels are meant to live in registers, which needs every loop over them
// unrolled.
#define KETSEAL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

template <class Math>
constexpr size_t kRowWords = Math::kParts* kLanes;

// Several, because each mark would otherwise wait for the one before it.
template <class Math>
struct Faults {
  static constexpr size_t kCount = kLanes == 8 ? 4 : 2;
  Words marks[kCount];

  HWY_INLINE Faults() { KETSEAL_UNROLL for (Words& mark : marks) mark = all(0); }
  HWY_INLINE Words& operator[](size_t k) { return marks[k % kCount]; }
  HWY_INLINE bool any() const {
    bool found = false;
    KETSEAL_UNROLL for (const Words& mark : marks) found |= Math::failed(mark);
    return found;
  }
};

// A row as a factor: its real and its imaginary parts, or both of them in either order.
template <class Math>
struct Operand {
  typename Math::Value first, second;
};

// `arrange` may move whole lanes about.
template <class Math, class Arrange>
HWY_INLINE Operand<Math> load_row(const uint64_t* row, Faults<Math>& faults, size_t number,
                                  const Arrange& arrange) {
  const auto first = Math::value(arrange(hn::Load(kWords, row)), faults[2 * number]);
  if constexpr (Math::kParts == 1) {
    return {first, Math::exchanged(first)};
  } else {
    return {first, Math::value(arrange(hn::Load(kWords, row + kLanes)), faults[2 * number + 1])};
  }
}

struct InPlace {
  HWY_INLINE Words operator()(Words words) const { return words; }
};

struct Reordered {
  LaneOrder order;
  HWY_INLINE Words operator()(Words words) const { return hn::TableLookupLanes(words, order); }
};

template <bool kPerLane>
HWY_INLINE Words coefficient(const uint64_t* matrix, size_t number) {
  return kPerLane ? hn::Load(kWords, matrix + number * kLanes) : all(matrix[number]);
}

template <class Math>
struct RowSum {
  typename Math::Sum parts[Math::kParts];
  bool empty = true;

  HWY_INLINE RowSum() { KETSEAL_UNROLL for (auto& part : parts) part = Math::zero(); }

  // Adds the row times this cell of the matrix.
  template <bool kPerLane, bool kReal = false>
  HWY_INLINE void add(const Operand<Math>& row, const uint64_t* matrix, size_t cell, Words& faults) {
    const auto entry_re = Math::factor(coefficient<kPerLane>(matrix, 2 * cell));
    if (!empty) pass(faults);
    parts[0] = Math::add(parts[0], row.first, entry_re);
    if constexpr (Math::kParts == 2) parts[1] = Math::add(parts[1], row.second, entry_re);
    if constexpr (!kReal) {
      const auto entry_im = Math::factor(coefficient<kPerLane>(matrix, 2 * cell + 1));
      if constexpr (Math::kParts == 2) {
        parts[0] = Math::subtract(parts[0], row.second, entry_im);
        parts[1] = Math::add(parts[1], row.first, entry_im);
      } else {
        if (!empty) pass(faults);
        parts[0] = Math::add(parts[0], row.second, entry_im);
      }
    }
    empty = false;
  }

  // In floats, a sum must stay in range on the way too. Its first product alone always does.
  HWY_INLINE void pass(Words& faults) {
    if constexpr (Math::kParts == 1) Math::finish(parts[0], faults);
  }
};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
