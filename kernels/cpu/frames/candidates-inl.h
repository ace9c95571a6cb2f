// The candidates for errors, drawn many at a time. Included once for each instruction set.
#if defined(KETSEAL_CPU_FRAMES_CANDIDATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_FRAMES_CANDIDATES_INL_H
#undef KETSEAL_CPU_FRAMES_CANDIDATES_INL_H
#else
#define KETSEAL_CPU_FRAMES_CANDIDATES_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "kernels/cpu/frames/program.h"
#include "kernels/cpu/philox-inl.h"
#include "oplog/draws.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// As many as the registers hold.
constexpr size_t kPhiloxVectors = kLanes == 8 ? 4 : 2;

HWY_INLINE Quad counter_of(Words stream, Words number, Purpose purpose) {
  const Words high = hn::ShiftLeft<8>(hn::ShiftRight<32>(number));
  return {stream, hn::ShiftRight<32>(stream), number, high | all(static_cast<uint32_t>(purpose))};
}

HWY_INLINE Doubles real(double value) {
  return hn::Set(kDoubles, value);
}

// The natural logarithm of a number from 2^-20 to 1, to within 2^-35.
HWY_INLINE Doubles logarithm(Doubles value) {
  constexpr auto kOne = std::bit_cast<uint64_t>(1.0),
                 kLeast = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  const Words moved = hn::BitCast(kWords, value) + all(kOne - kLeast);
  const Doubles exponent =
      as_doubles(hn::ShiftRight<52>(moved) | all(std::bit_cast<uint64_t>(0x1p52))) - real(0x1p52 + 1023);
  const Doubles mantissa = as_doubles((moved & all(UINT64_MAX >> 12)) + all(kLeast));
  const Doubles ratio = (mantissa - real(1)) / (mantissa + real(1)), square = ratio * ratio;
  Doubles series = real(2.0 / 11);
  HWY_UNROLL(5)
  for (const double term : {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0})
    series = hn::MulAdd(series, square, real(term));
  return hn::MulAdd(exponent, real(std::numbers::ln2), series * ratio);
}

// The next candidates of one clock in one group. A gap is floor(ln(uniform) / ln(1 - rate)) unless the
// quotient lies next to an integer: the roundings of the exact rule, of the uniform and of the logarithm
// together move its numerator by less than 2^-31. Such cases, and the smallest uniforms, go to the exact
// rule.
template <size_t kCapacity>
class Candidates {
 public:
  static constexpr size_t kMost = kCapacity;

  void start(const FastClock& clock, uint64_t seed, uint64_t group) {
    clock_ = &clock;
    seed_ = seed;
    stream_ = group | uint64_t{clock.number} << frames::kClockShift;
    drawn_ = passed_ = 0;
  }

  bool finished() const { return passed_ >= clock_->positions; }

  // Replaces the candidates, and gives how many there are. The last may lie past the clock's end.
  HWY_NOINLINE size_t draw() {
    const double expected = finished() ? 0 : clock_->expected_candidates(clock_->positions - passed_);
    const auto wanted = static_cast<size_t>(std::min<double>(expected + 4, kCapacity - 1));
    const size_t count = (wanted / kAtOnce + 1) * kAtOnce;
    draw_blocks(count);
    place(count);
    drawn_ += count;
    return count;
  }

  uint64_t position(size_t k) const { return positions_[k]; }
  uint64_t choice(size_t k) const { return choices_[k]; }

 private:
  static constexpr size_t kAtOnce = kPhiloxVectors * kLanes;
  static_assert(kCapacity % kAtOnce == 0);

  // The positions hold the uniforms for now.
  void draw_blocks(size_t count) {
    const uint64_t seed = seed_;
    const Words stream = all(stream_);
    Words number = hn::Iota(kWords, 0) + all(drawn_);
    for (size_t first = 0; first < count; first += kAtOnce) {
      std::array<Quad, kPhiloxVectors> blocks;
      HWY_UNROLL(4)
      for (Quad& block : blocks) {
        block = counter_of(stream, number, Purpose::noise);
        number += all(kLanes);
      }
      philox(blocks, seed);
      HWY_UNROLL(4)
      for (size_t k = 0; k < kPhiloxVectors; ++k) {
        hn::Store(joined(blocks[k].a, blocks[k].b), kWords, &positions_[first + k * kLanes]);
        hn::Store(hn::ShiftRight<1>(joined(blocks[k].c, blocks[k].d)), kWords, &choices_[first + k * kLanes]);
      }
    }
  }

  void place(size_t count) {
    constexpr double kRounder = 0x1.8p52;
    const Doubles scale = real(clock_->scale), trusted = real(0.5 + 0x1p-28 * clock_->scale);
    // At a rate of 1 every quotient is exactly 0, and needs no second look.
    const Doubles lowering = real(clock_->scale == 0 ? 0 : -0.5);
    for (size_t first = 0; first < count; first += kLanes) {
      const Words uniforms = hn::Load(kWords, &positions_[first]);
      const Doubles fraction =
          as_doubles(hn::ShiftRight<12>(uniforms) | all(std::bit_cast<uint64_t>(1.0))) - real(1);
      const Doubles lowered = hn::MulAdd(logarithm(fraction), scale, lowering);
      const Doubles rounded = lowered + real(kRounder);
      const auto doubtful =
          hn::Or(hn::Abs(lowered - (rounded - real(kRounder))) > trusted, fraction < real(0x1p-20));
      if (HWY_LIKELY(hn::AllFalse(kDoubles, doubtful))) {
        hn::Store((hn::BitCast(kWords, rounded) + all(1)) & all(UINT32_MAX), kWords, &positions_[first]);
      } else {
        for (size_t k = first; k < first + kLanes; ++k)
          positions_[k] = frames::gap_of(clock_->exact, positions_[k]) + 1;
      }
    }
    uint64_t position = passed_ - 1;
    HWY_UNROLL(8)
    for (size_t k = 0; k < count; ++k) positions_[k] = position += positions_[k];
    passed_ = position + 1;
  }

  alignas(64) std::array<uint64_t, kCapacity> positions_;
  alignas(64) std::array<uint64_t, kCapacity> choices_;
  const FastClock* clock_ = nullptr;
  uint64_t seed_ = 0, stream_ = 0, drawn_ = 0, passed_ = 0;
};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
