// Exact sums over a state, and collapse. Included once for each instruction set.
#if defined(KETSEAL_CPU_MEASURE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_MEASURE_INL_H
#undef KETSEAL_CPU_MEASURE_INL_H
#else
#define KETSEAL_CPU_MEASURE_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/arithmetic-inl.h"
#include "kernels/cpu/kernels.h"
#include "support/bits.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

HWY_INLINE bool odd_parity(uint64_t bits) {
  return (count_bits(bits) & 1) != 0;
}

// A product lies in (-2^63, 2^63], so it fits an unsigned word once this is added.
constexpr uint64_t kProductBias = (uint64_t{1} << 63) - 1;

HWY_INLINE void narrow_products(const PiecePair& pair, uint64_t* HWY_RESTRICT products) {
  const auto* piece = reinterpret_cast<const uint64_t*>(pair.piece);
  const auto* partner = reinterpret_cast<const uint64_t*>(pair.partner);
  const LaneOrder order = partners(pair.flips % kLanes);
  const size_t vector_flips = pair.flips - pair.flips % kLanes;
  for (size_t at = 0; at < pair.amplitudes; at += kLanes) {
    const Words a = hn::Load(kWords, piece + at);
    const Words b = hn::TableLookupLanes(hn::Load(kWords, partner + (at ^ vector_flips)), order);
    const Words a_im = hn::ShiftRight<32>(a), b_im = hn::ShiftRight<32>(b);
    const Words product = pair.imaginary ? mul_wide<int32_t>(b, a_im) - mul_wide<int32_t>(b_im, a)
                                         : mul_wide<int32_t>(b, a) + mul_wide<int32_t>(b_im, a_im);
    hn::Store(product + all(kProductBias), kWords, products + at);
  }
}

void narrow_signed_sums(const PiecePair& pair, std::span<const uint32_t> signs, std::span<Wide> sums) {
  alignas(Line) uint64_t products[size_t{1} << kPieceQubits];
  narrow_products(pair, products);
  for (size_t k = 0; k < signs.size(); ++k) {
    // Each lane's sum follows from its value modulo 2^64 and the sum of the high halves.
    Words wrapped = all(0), high = all(0);
    for (size_t at = 0; at < pair.amplitudes; at += kLanes) {
      const Words product = hn::Load(kWords, products + at);
      const Words negate = all(odd_parity(at & signs[k]) ? ~uint64_t{0} : 0);
      wrapped = wrapped + ((product ^ negate) - negate);
      high = high + ((hn::ShiftRight<32>(product) ^ negate) - negate);
    }
    const auto wrapped_lanes = lanes_of(wrapped), high_lanes = lanes_of(high);
    // Under any other signs the biases cancel.
    Int128 sum = signs[k] == 0 ? -Int128{kProductBias} * pair.amplitudes : 0;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const auto low = static_cast<int64_t>(wrapped_lanes[lane] - (high_lanes[lane] << 32));
      const Int128 lane_sum = (Int128{static_cast<int64_t>(high_lanes[lane])} << 32) + low;
      sum += odd_parity(lane & signs[k]) ? -lane_sum : lane_sum;
    }
    sums[k] = sum;
  }
}

void wide_signed_sums(const PiecePair& pair, std::span<const uint32_t> signs, std::span<Wide> sums) {
  const auto* piece = reinterpret_cast<const Fixed*>(pair.piece);
  const auto* partner = reinterpret_cast<const Fixed*>(pair.partner);
  for (size_t k = 0; k < signs.size(); ++k) {
    Int128 high = 0, low = 0;  // Of the products' 64-bit halves.
    for (size_t at = 0; at < pair.amplitudes; ++at) {
      const Fixed a = piece[at], b = partner[at ^ pair.flips];
      const Int128 first = Int128{b.re} * (pair.imaginary ? a.im : a.re);
      const Int128 second = pair.imaginary ? -(Int128{b.im} * a.re) : Int128{b.im} * a.im;
      const Int128 high_halves = (first >> 64) + (second >> 64);
      const Int128 low_halves = Int128{static_cast<uint64_t>(first)} + static_cast<uint64_t>(second);
      const bool negate = odd_parity(at & signs[k]);
      high += negate ? -high_halves : high_halves;
      low += negate ? -low_halves : low_halves;
    }
    sums[k] = (Wide(high) << 64) + low;
  }
}

// `Part` is unsigned, which shifts negative parts just as well.
template <class Part>
void collapse(const std::byte* kept, std::byte* destination, std::byte* cleared, size_t length, size_t runs,
              unsigned shift) {
  const auto* from = reinterpret_cast<const Part*>(kept);
  auto* to = reinterpret_cast<Part*>(destination);
  auto* zeros = reinterpret_cast<Part*>(cleared);
  const size_t parts = 2 * length;
  const auto move_runs = [&](auto vectors) HWY_ATTR {
    for (size_t start = 0; start < 2 * parts * runs; start += 2 * parts) {
      for (size_t at = start; at < start + parts; at += hn::MaxLanes(vectors)) {
        hn::Store(hn::ShiftLeftSame(hn::Load(vectors, from + at), static_cast<int>(shift)), vectors, to + at);
        hn::Store(hn::Zero(vectors), vectors, zeros + at);
      }
    }
  };
  constexpr hn::CappedTag<Part, sizeof(Line) / sizeof(Part)> kWhole;
  parts >= hn::MaxLanes(kWhole) ? move_runs(kWhole) : move_runs(hn::CappedTag<Part, 2>());
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
