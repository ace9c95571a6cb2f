// Unpacks a block, runs steps on it and packs it again. Included once for each instruction set.
#if defined(KETSEAL_CPU_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_BLOCK_INL_H
#undef KETSEAL_CPU_BLOCK_INL_H
#else
#define KETSEAL_CPU_BLOCK_INL_H
#endif

#include <hwy/highway.h>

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
  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row, words += kRowWords) {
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
  HWY_UNROLL(4) for (size_t row = 0; row < rows; ++row, words += kRowWords) {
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
  for (size_t row = 0; row < rows; ++row, words += kRowWords) {
    seen_re = seen_re | bit_changes(Narrow::value(hn::Load(kWords, words)));
    seen_im = seen_im | bit_changes(Narrow::value(hn::Load(kWords, words + kLanes)));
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

template <uint32_t kWidth>
size_t run_block(std::span<const Step> steps, const Block& block, Prefetch& prefetch) {
  using Exact = std::conditional_t<kWidth == 32, Narrow, Broad>;
  alignas(Line) uint64_t words[size_t{2} << kMaxBlockQubits];
  const double peak = unpack<kWidth>(block, words);
  prefetch_some(prefetch, 1);
  if (peak == 0) return steps.size();
  const bool may_fuse = kFuses && rounds_to_nearest();
  PeakWatch watch(peak, words, block.rows.size());
  for (size_t done = 0, count = 1; done < steps.size(); done += count) {
    const Step& step = steps[done];
    count = 1;
    if ((block.index & step.controls_outside) != step.controls_outside) {
      // The gate leaves this block alone.
    } else if (step.form == Form::flip) {
      count = step.chain;
      count == 1 ? apply_flip(step, words) : move_rows(step.row_cycles, words);
    } else if (kWidth == 32 && may_fuse && watch.allows(step.chain_range)) {
      count = step.chain;
      apply_steps<Fused, kLongestChain>(&step, count, block.index, words);
      watch.pass(step.chain_range);
    } else {
      if (!hn::AllTrue(kWords, apply_steps<Exact>(&step, 1, block.index, words) == all(0))) return done;
      watch.pass(step.range);
    }
    prefetch_some(prefetch, count);
  }
  pack<kWidth>(block, words);
  return steps.size();
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
