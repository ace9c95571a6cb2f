// The two arithmetics for short entries (oplog/short_entries.h). Included once for each instruction set.
#if defined(KETSEAL_CPU_FLOATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_FLOATS_INL_H
#undef KETSEAL_CPU_FLOATS_INL_H
#else
#define KETSEAL_CPU_FLOATS_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/arithmetic-inl.h"
#include "oplog/short_entries.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {
#if HWY_NATIVE_FMA
constexpr hn::Repartition<float, decltype(kWords)> kFloats;
constexpr hn::Repartition<int32_t, decltype(kWords)> kInts;

// Short entries tie only with an odd multiple of 2^23. This is Fused, but fails at such a part.
struct Wary : Fused {
  static HWY_INLINE Value value(Words stored, Words& faults) {
    const auto low_bits = hn::ShiftLeft<2 + kShortZeros>(hn::BitCast(kInts, stored));
    faults = hn::BitCast(kWords, hn::Min(hn::BitCast(kInts, faults), low_bits));
    return Fused::value(stored, faults);
  }
  static HWY_INLINE bool failed(Words faults) {
    return !hn::AllFalse(kInts, hn::BitCast(kInts, faults) == hn::Set(kInts, INT32_MIN));
  }
};

// Short entries and parts below 2^22 fit floats, twice as many to a vector, and cannot tie. Each part is held
// plus 1.5 * 2^23, where a float's last place is 1. No product is above 2^22, so the first sum to leave that
// binade lands in one of its neighbours, whose exponents are odd.
struct Single {
  using Value = hn::Vec<decltype(kFloats)>;
  using Factor = Value;
  using Sum = Value;

  static constexpr size_t kParts = 1;  // A row is one vector, with each amplitude's parts side by side.
  static constexpr uint64_t kBiases = 0x4b4000004b400000;
  static constexpr uint64_t kOddExponents = 0x0080000000800000;
  static constexpr uint64_t kFractions = 0x007fffff007fffff;

  static HWY_INLINE Words hold(Words packed) {
    return hn::BitCast(kWords, hn::BitCast(kInts, packed) + hn::BitCast(kInts, all(kBiases)));
  }
  static HWY_INLINE Words release(Words stored) {
    return hn::BitCast(kWords, hn::BitCast(kInts, stored) - hn::BitCast(kInts, all(kBiases)));
  }
  static HWY_INLINE Value exchanged(Value both) { return hn::Shuffle2301(both); }

  static HWY_INLINE const uint64_t* coefficients(const Step& step) {
    return step.float_pairs[0].words.data();
  }
  static HWY_INLINE Value value(Words stored, Words& /*faults*/) {
    return factor(stored) - factor(all(kBiases));
  }
  static HWY_INLINE Factor factor(Words coefficient) { return hn::BitCast(kFloats, coefficient); }
  static HWY_INLINE Sum start(Words stored) { return factor(stored); }
  static HWY_INLINE Sum zero() { return start(all(kBiases)); }
  static HWY_INLINE Sum add(Sum sum, Value a, Factor b) { return hn::MulAdd(a, b, sum); }
  static HWY_INLINE Words finish(Sum sum, Words& faults) {
    faults = faults | hn::BitCast(kWords, sum);
    return hn::BitCast(kWords, sum);
  }
  static HWY_INLINE bool failed(Words faults) { return any_set(faults & all(kOddExponents)); }
};
#endif
}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
