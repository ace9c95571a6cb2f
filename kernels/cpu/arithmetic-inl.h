// The ways to add up rounded products, on vectors of 64-bit words. Included once for each instruction
// set.
#if defined(KETSEAL_CPU_ARITHMETIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_ARITHMETIC_INL_H
#undef KETSEAL_CPU_ARITHMETIC_INL_H
#else
#define KETSEAL_CPU_ARITHMETIC_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/steps.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint64_t, kMaxLanes> kWords;
constexpr hn::RebindToSigned<decltype(kWords)> kSigned;
constexpr hn::RebindToFloat<decltype(kWords)> kDoubles;
constexpr size_t kLanes = hn::MaxLanes(kWords);
using Words = hn::Vec<decltype(kWords)>;
using Doubles = hn::Vec<decltype(kDoubles)>;
using LaneOrder = decltype(hn::IndicesFromVec(kWords, Words()));

HWY_INLINE Words all(uint64_t word) {
  return hn::Set(kWords, word);
}

HWY_INLINE Doubles as_doubles(Words words) {
  return hn::BitCast(kDoubles, words);
}

template <int kBits>
HWY_INLINE Words shift_signed(Words words) {
  return hn::BitCast(kWords, hn::ShiftRight<kBits>(hn::BitCast(kSigned, words)));
}

// Each lane takes the one whose number differs in these bits.
HWY_INLINE LaneOrder partners(uint32_t lane_bits) {
  return hn::IndicesFromVec(kWords, hn::Iota(kWords, 0) ^ all(lane_bits));
}

HWY_INLINE std::array<uint64_t, kLanes> lanes_of(Words words) {
  std::array<uint64_t, kLanes> lanes{};
  hn::StoreU(words, kWords, lanes.data());
  return lanes;
}

HWY_INLINE uint64_t union_of_lanes(Words words) {
  uint64_t bits = 0;
  for (const uint64_t lane : lanes_of(words)) bits |= lane;
  return bits;
}

// The exact product of the words' low halves, read as `Half`.
template <class Half>
HWY_INLINE Words mul_wide(Words a, Words b) {
#if HWY_TARGET == HWY_SCALAR
  const hn::Rebind<Half, decltype(kWords)> halves;
  const auto low = [&](Words words) { return hn::Set(halves, static_cast<Half>(hn::GetLane(words))); };
  return hn::BitCast(kWords, hn::MulEven(low(a), low(b)));
#else
  const hn::Repartition<Half, decltype(kWords)> halves;
  return hn::BitCast(kWords, hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b)));
#endif
}

// At width 32 a block holds each part plus this. Read as a double, that is the part plus 1.5 * 2^52 + 2^31,
// whose last place is 1; the low half is the part plus 2^31.
constexpr uint64_t kBias = 0x4338000080000000;

HWY_INLINE bool any_set(Words words) {
  return !hn::AllTrue(kWords, words == all(0));
}

// Each arithmetic turns a stored word into a Value and a coefficient into a Factor, starts a Sum from zero or
// from a stored word, adds and subtracts rounded products, and stores the Sum. On the way it leaves marks in
// `faults`, from which failed() tells whether a result may be wrong or too large.
struct InHalves {
  static constexpr size_t kParts = 2;  // A row is a vector of real parts, then one of imaginary parts.
  static HWY_INLINE const uint64_t* coefficients(const Step& step) {
    return step.coefficients[0].words.data();
  }
  static HWY_INLINE bool failed(Words faults) { return any_set(faults); }
};

// Adding a product to a biased double rounds it to the nearest integer, which is fx64 unless it is a tie. So
// this is exact only below a step's safe peak, where nothing can tie or overflow.
struct Fused : InHalves {
  using Value = Doubles;
  using Factor = Doubles;
  using Sum = Doubles;

  static HWY_INLINE Value value(Words stored, Words& /*faults*/) {
    return as_doubles(stored) - as_doubles(all(kBias));
  }
  static HWY_INLINE Factor factor(Words coefficient) { return as_doubles(coefficient); }
  static HWY_INLINE Sum start(Words stored) { return as_doubles(stored); }
  static HWY_INLINE Sum zero() { return start(all(kBias)); }
  static HWY_INLINE Sum add(Sum sum, Value a, Factor b) { return hn::MulAdd(a, b, sum); }
  static HWY_INLINE Sum subtract(Sum sum, Value a, Factor b) { return hn::NegMulAdd(a, b, sum); }
  static HWY_INLINE Words finish(Sum sum, Words& /*faults*/) { return hn::BitCast(kWords, sum); }
};

// Width 32 in integers, for any parts and entries.
struct Narrow : InHalves {
  using Value = Words;
  using Factor = Words;
  using Sum = Words;

  static HWY_INLINE Words fx64(Words a, Words b) {
    return shift_signed<30>(mul_wide<int32_t>(a, b) + all(1U << 29));
  }

  static HWY_INLINE Value value(Words stored, Words& /*faults*/) { return stored - all(kBias); }
  // Near 1.5 * 2^22 a double's last place is 2^-30, so its low half becomes the entry.
  static HWY_INLINE Factor factor(Words coefficient) {
    return hn::BitCast(kWords, as_doubles(coefficient) + hn::Set(kDoubles, 0x1.8p22));
  }
  static HWY_INLINE Sum start(Words stored) { return stored; }
  static HWY_INLINE Sum zero() { return all(kBias); }
  static HWY_INLINE Sum add(Sum sum, Value a, Factor b) { return sum + fx64(a, b); }
  static HWY_INLINE Sum subtract(Sum sum, Value a, Factor b) { return sum - fx64(a, b); }
  static HWY_INLINE Words finish(Sum sum, Words& faults) {
    faults = faults | hn::ShiftRight<32>(sum ^ all(kBias));
    return sum;
  }
};

// Width 64, where a block holds the parts as they are.
struct Broad : InHalves {
  using Value = Words;
  using Factor = Words;
  // A sum can need 68 bits. It is kept modulo 2^64, beside an estimate of sum / 2^10 that cannot wrap.
  struct Sum {
    Words wrapped;
    Words estimate;
  };

  static HWY_INLINE Sum fx128(Words a, Words b) {
    const Words a_high = hn::ShiftRight<32>(a), b_high = hn::ShiftRight<32>(b), half = all(0xffffffff);
    const Words first =
        mul_wide<uint32_t>(a_high, b) + hn::ShiftRight<32>(mul_wide<uint32_t>(a, b)) + all(1U << 29);
    const Words second = mul_wide<uint32_t>(a, b_high) + (first & half);
    const Words for_signs = (shift_signed<63>(a) & b) + (shift_signed<63>(b) & a);
    const Words high = mul_wide<uint32_t>(a_high, b_high) + hn::ShiftRight<32>(first) +
                       hn::ShiftRight<32>(second) - for_signs;
    return {hn::ShiftLeft<2>(high) | (hn::ShiftRight<30>(second) & all(3)), shift_signed<8>(high)};
  }

  static HWY_INLINE Value value(Words stored, Words& /*faults*/) { return stored; }
  static HWY_INLINE Factor factor(Words coefficient) { return coefficient; }
  static HWY_INLINE Sum start(Words stored) { return {stored, shift_signed<10>(stored)}; }
  static HWY_INLINE Sum zero() { return start(all(0)); }
  static HWY_INLINE Sum add(Sum sum, Value a, Factor b) {
    const Sum product = fx128(a, b);
    return {sum.wrapped + product.wrapped, sum.estimate + product.estimate};
  }
  static HWY_INLINE Sum subtract(Sum sum, Value a, Factor b) {
    const Sum product = fx128(a, b);
    return {sum.wrapped - product.wrapped, sum.estimate - product.estimate};
  }
  // The estimate is within 16 of the wrapped sum's top bits, unless wrapping took a multiple of 2^54 from
  // them.
  static HWY_INLINE Words finish(Sum sum, Words& faults) {
    faults = faults | hn::ShiftRight<5>(sum.estimate - shift_signed<10>(sum.wrapped) + all(16));
    return sum.wrapped;
  }
};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
