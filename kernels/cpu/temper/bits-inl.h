// Arithmetic on every bit of a vector at once. Included once for each instruction set.
#if defined(KETSEAL_CPU_TEMPER_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_TEMPER_BITS_INL_H
#undef KETSEAL_CPU_TEMPER_BITS_INL_H
#else
#define KETSEAL_CPU_TEMPER_BITS_INL_H
#endif

#include "kernels/cpu/philox-inl.h"
#include "kernels/cpu/temper/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE::tempering {

HWY_INLINE Words pick(Words condition, Words yes, Words no) {
  return no ^ (condition & (yes ^ no));
}

struct BitSum {
  Words ones, twos;
};

HWY_INLINE BitSum add_bits(Words a, Words b, Words c) {
  return {a ^ b ^ c, pick(a ^ b, c, a)};
}

// The same word for both replicas.
HWY_INLINE Words twice(uint32_t word) {
#if HWY_TARGET == HWY_SCALAR
  return all(word | uint64_t{word} << 32);
#else
  return hn::BitCast(kWords, hn::Set(hn::Repartition<uint32_t, decltype(kWords)>(), word));
#endif
}

// All ones in each half of a lane that is below the same half of `limit`.
HWY_INLINE Words below(Words value, Words limit) {
#if HWY_TARGET == HWY_SCALAR
  const uint64_t a = hn::GetLane(value), b = hn::GetLane(limit);
  return all((((a & UINT32_MAX) - (b & UINT32_MAX)) >> 32) |
             (((a >> 32) - (b >> 32)) & ~uint64_t{UINT32_MAX}));
#else
  const hn::Repartition<uint32_t, decltype(kWords)> halves;
  return hn::BitCast(kWords,
                     hn::VecFromMask(halves, hn::BitCast(halves, value) < hn::BitCast(halves, limit)));
#endif
}

// The spins of one group of temperatures.
struct Group {
  uint64_t* words;

  HWY_INLINE Words at(size_t position) const { return hn::Load(kWords, words + position * kLanes); }
  HWY_INLINE void put(size_t position, Words spins) const {
    hn::Store(spins, kWords, words + position * kLanes);
  }
  // Where the bond from a site with these spins has J * s * s' = -1.
  HWY_INLINE Words broken(Words spins, const temper::Link& link) const {
    return spins ^ at(link.position) ^ twice(link.negative);
  }
};

inline Group group_of(const TemperBlock& block, uint32_t group) {
  return {&block.spins[block.index(group * kLanes, 0)]};
}

}  // namespace ketseal::cpu::HWY_NAMESPACE::tempering
HWY_AFTER_NAMESPACE();

#endif
