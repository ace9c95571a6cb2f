// Philox4x32-10 on vectors, a block to a 64-bit lane. Included once for each instruction set.
#if defined(KETSEAL_CPU_PHILOX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_PHILOX_INL_H
#undef KETSEAL_CPU_PHILOX_INL_H
#else
#define KETSEAL_CPU_PHILOX_INL_H
#endif

#include "kernels/cpu/arithmetic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// The four words of a counter or of a block, lowest first. Only the low half of each lane counts.
struct Quad {
  Words a, b, c, d;
};

// The rounds of one block wait for each other, so several vectors of them are drawn at once.
template <size_t kVectors>
HWY_INLINE void philox(std::array<Quad, kVectors>& blocks, uint64_t seed) {
  auto low = static_cast<uint32_t>(seed), high = static_cast<uint32_t>(seed >> 32);
  HWY_UNROLL(10)
  for (unsigned round = 0; round < 10; ++round, low += 0x9e3779b9, high += 0xbb67ae85) {
    HWY_UNROLL(8)
    for (Quad& words : blocks) {
      const Words first = mul_wide<uint32_t>(words.a, all(0xd2511f53));
      const Words second = mul_wide<uint32_t>(words.c, all(0xcd9e8d57));
      words = {hn::ShiftRight<32>(second) ^ words.b ^ all(low), second,
               hn::ShiftRight<32>(first) ^ words.d ^ all(high), first};
    }
  }
}

// Two words of a block as one number.
HWY_INLINE Words joined(Words low, Words high) {
  return (low & all(UINT32_MAX)) | hn::ShiftLeft<32>(high);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
