// Unpacks a block, runs steps on it and packs it again. Included once for each instruction set.
#if defined(KETSEAL_CPU_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_BLOCK_INL_H
#undef KETSEAL_CPU_BLOCK_INL_H
#else
#define KETSEAL_CPU_BLOCK_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/floats-inl.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/shears-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// A chain of k shears holds 2^k vectors in registers.
constexpr size_t kLongestChain = kLanes == 8 ? kMaxChain : kMaxChain - 1;
constexpr bool kFuses = HWY_NATIVE_FMA != 0;

// Sets the bits that differ from the one below. A part whose highest such bit is k has a size of at most 2^k.
HWY_INLINE Words bit_changes(Words parts) {
  return parts ^ (parts + parts);
}

HWY_INLINE double peak_from(uint32_t changes) {
  return std::bit_floor(changes);
}

// Gives a bound on the size of the parts at width 32, and 0 only if all parts are 0.
template <uint32_t kWidth>
HWY_INLINE double unpack(const Block block, uint64_t* HWY_RESTRICT words) {
  Words seen = all(0);
  const size_t rows = block.rows.size();
  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row, words += kRowWords<InHalves>) {
    const auto* stored = reinterpret_cast<const uint64_t*>(block.base + block.rows[row]);
    Words re, im;
    if constexpr (kWidth == 32) {
      const Words both = hn::Load(kWords, stored);
      seen = seen | bit_changes(both);
      re = (both & all(0xffffffff)) ^ all(kBias);
      im = hn::ShiftRight<32>(both) ^ all(kBias);
    } else {
      hn::LoadInterleaved2(kWords, stored, re, im);
      seen = seen | re | im;
    }
    hn::Store(re, kWords, words);
    hn::Store(im, kWords, words + kLanes);
  }
  const uint64_t changes = union_of_lanes(seen);
  return peak_from(static_cast<uint32_t>(changes | changes >> 32));
}

template <uint32_t kWidth>
HWY_INLINE void pack(const Block block, const uint64_t* HWY_RESTRICT words) {
  const size_t rows = block.rows.size();
  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row, words += kRowWords<InHalves>) {
    auto* stored = reinterpret_cast<uint64_t*>(block.base + block.rows[row]);
    const Words re = hn::Load(kWords, words), im = hn::Load(kWords, words + kLanes);
    if constexpr (kWidth == 32) {
      const Words both = (re & all(0xffffffff)) | hn::ShiftLeft<32>(im);
      hn::Store(both ^ all(0x8000000080000000), kWords, stored);
    } else {
      hn::StoreInterleaved2(re, im, kWords, stored);
    }
  }
}

HWY_INLINE double measure_peak(const uint64_t* words, size_t rows) {
  Words seen_re = all(0), seen_im = all(0);
  for (size_t row = 0; row < rows; ++row, words += kRowWords<InHalves>) {
    seen_re = seen_re | bit_changes(hn::Load(kWords, words) - all(kBias));
    seen_im = seen_im | bit_changes(hn::Load(kWords, words + kLanes) - all(kBias));
  }
  return peak_from(static_cast<uint32_t>(union_of_lanes(seen_re | seen_im)));
}

HWY_INLINE void prefetch_some(Prefetch& prefetch, size_t steps) {
  const size_t count = HWY_MIN(prefetch.per_step * steps, prefetch.lines.size());
  for (const size_t line : prefetch.lines.first(count)) __builtin_prefetch(prefetch.base + line, 1, 2);
  prefetch.lines = prefetch.lines.subspan(count);
}

// The program that calls us may have left the thread rounding another way.
HWY_INLINE bool rounds_to_nearest() {
  volatile double whole = 0x1.8p52;
  return whole + 0.25 == whole && whole + 0.75 != whole;
}

// Follows a bound on the block's largest part, to tell when the fused arithmetic is exact.
class PeakWatch {
 public:
  PeakWatch(double peak, const uint64_t* words, size_t rows) : peak_(peak), words_(words), rows_(rows) {}

  // The bound only grows, so it is measured again before it is allowed to slow a step down.
  HWY_INLINE bool allows(const Range& range) {
    if (peak_ < range.safe_peak) return true;
    if (patience_-- > 0) return false;
    peak_ = measure_peak(words_, rows_);
    patience_ = peak_ < range.safe_peak ? 0 : kPatience;
    return patience_ == 0;
  }

  HWY_INLINE void pass(const Range& range) { peak_ = (peak_ + kMaxChain) * range.growth + kMostRounding; }

 private:
  static constexpr int kPatience = 4;
  static constexpr double kMostRounding = 5;  // Eight products add up to 4 at the most.
  double peak_;
  const uint64_t* words_;
  size_t rows_;
  int patience_ = 0;
};

// Gives how many steps it has dealt with: none, unless the step leaves this block alone or only moves parts.
template <size_t kParts>
HWY_INLINE size_t apply_without_products(const Step& step, uint64_t index, uint64_t* words) {
  if ((index & step.controls_outside) != step.controls_outside) return 1;
  if (step.form != Form::flip) return 0;
  step.chain == 1 ? apply_flip<kParts>(step, words) : move_rows<kParts>(step.row_cycles, words);
  return step.chain;
}

constexpr size_t kGaveUp = SIZE_MAX;

// Takes each chain in the Fast arithmetic while the peak allows it. If that fails, the block stays as it was.
template <uint32_t kWidth, class Fast>
HWY_NOINLINE size_t run_in_halves(std::span<const Step> steps, const Block& block, Prefetch& prefetch,
                                  bool may_fuse, uint64_t* words) {
  using Exact = std::conditional_t<kWidth == 32, Narrow, Broad>;
  const double peak = unpack<kWidth>(block, words);
  prefetch_some(prefetch, 1);
  if (peak == 0) return steps.size();
  PeakWatch watch(peak, words, block.rows.size());
  for (size_t done = 0, count = 0; done < steps.size(); done += count, prefetch_some(prefetch, count)) {
    const Step& step = steps[done];
    count = apply_without_products<2>(step, block.index, words);
    if (count != 0) continue;
    if constexpr (kFuses && kWidth == 32) {
      if (may_fuse && watch.allows(step.chain_range)) {
        count = step.chain;
        if (apply_steps<Fast, kLongestChain>(&step, count, block.index, words)) return kGaveUp;
        watch.pass(step.chain_range);
        continue;
      }
    }
    count = 1;
    if (apply_steps<Exact>(&step, 1, block.index, words)) return done;
    watch.pass(step.range);
  }
  pack<kWidth>(block, words);
  return steps.size();
}

#if HWY_NATIVE_FMA
// Tells whether every part stayed small enough. If not, the block stays as it was.
HWY_NOINLINE bool run_in_singles(std::span<const Step> steps, const Block block, Prefetch& prefetch,
                                 uint64_t* HWY_RESTRICT words) {
  const size_t rows = block.rows.size();
  Words changes = all(0);
  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row) {
    const Words held =
        Single::hold(hn::Load(kWords, reinterpret_cast<const uint64_t*>(block.base + block.rows[row])));
    changes = changes | (held ^ all(Single::kBiases));
    hn::Store(held, kWords, words + row * kLanes);
  }
  prefetch_some(prefetch, 1);
  if (!any_set(changes)) return true;
  const bool too_large = any_set(hn::AndNot(all(Single::kFractions), changes));
  for (size_t done = 0, count = 0; done < steps.size(); done += count, prefetch_some(prefetch, count)) {
    count = apply_without_products<1>(steps[done], block.index, words);
    if (count != 0) continue;
    count = steps[done].chain;
    if (too_large || apply_steps<Single, kLongestChain>(&steps[done], count, block.index, words))
      return false;
  }

  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row) {
    hn::Store(Single::release(hn::Load(kWords, words + row * kLanes)), kWords,
              reinterpret_cast<uint64_t*>(block.base + block.rows[row]));
  }
  return true;
}
#endif

// Tries the fastest arithmetic first.
template <uint32_t kWidth>
size_t run_block(std::span<const Step> steps, const Block& block, Prefetch& prefetch) {
  alignas(Line) uint64_t words[size_t{2} << kMaxBlockQubits];
  bool may_fuse = kWidth == 32 && rounds_to_nearest();
#if HWY_NATIVE_FMA
  if (may_fuse && steps.front().among_short) {
    if (run_in_singles(steps, block, prefetch, words)) return steps.size();
    if (const size_t done = run_in_halves<32, Wary>(steps, block, prefetch, true, words); done != kGaveUp)
      return done;
    may_fuse = false;
  }
#endif
  return run_in_halves<kWidth, Fused>(steps, block, prefetch, may_fuse, words);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
