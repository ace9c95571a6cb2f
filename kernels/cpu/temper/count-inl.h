// Counts broken bonds and spins for every sample. Included once for each instruction set.
#if defined(KETSEAL_CPU_TEMPER_COUNT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_TEMPER_COUNT_INL_H
#undef KETSEAL_CPU_TEMPER_COUNT_INL_H
#else
#define KETSEAL_CPU_TEMPER_COUNT_INL_H
#endif

#include <bit>

#include "kernels/cpu/temper/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE::tempering {

// A counter for each bit of a vector. Plane k holds bit k of them all.
class Counters {
 public:
  explicit Counters(size_t most) : used_(std::max<size_t>(std::bit_width(most), kLevels)) {
    for (size_t plane = 0; plane < used_; ++plane) planes_[plane] = all(0);
  }

  // Counts the bits of source(k), for k from `first` up to `last`.
  template <class Source>
  HWY_INLINE void add(const Source& source, size_t first, size_t last) {
    for (; first + (1U << kLevels) <= last; first += 1U << kLevels)
      carry(absorb<kLevels>(source, first), kLevels);
    for (; first < last; ++first) carry(source(first), 0);
  }

  // Those of one sample, with each replica's in its half of the lane.
  HWY_INLINE Words of(uint32_t sample) const {
    Words counts = all(0);
    for (size_t plane = used_; plane-- > 0;) {
      counts = counts + counts + (hn::ShiftRightSame(planes_[plane], static_cast<int>(sample)) & twice(1));
    }
    return counts;
  }

 private:
  static constexpr size_t kLevels = 4;

  // Adds 2^kLevel vectors to the planes below kLevel, and gives what overflows them.
  template <size_t kLevel, class Source>
  HWY_INLINE Words absorb(const Source& source, size_t first) {
    if constexpr (kLevel == 0) {
      return source(first);
    } else {
      const Words one = absorb<kLevel - 1>(source, first);
      const Words other = absorb<kLevel - 1>(source, first + (1U << (kLevel - 1)));
      const BitSum sum = add_bits(one, other, planes_[kLevel - 1]);
      planes_[kLevel - 1] = sum.ones;
      return sum.twos;
    }
  }

  HWY_INLINE void carry(Words bits, size_t plane) {
    for (; plane < used_; ++plane) {
      planes_[plane] = planes_[plane] ^ bits;
      bits = hn::AndNot(planes_[plane], bits);
    }
  }

  size_t used_;
  std::array<Words, std::bit_width(3 * temper::kMaxSites)> planes_;
};

struct BrokenBonds {
  Group group;
  const temper::Link* links;  // One of position 0.
  size_t degree;
  HWY_INLINE Words operator()(size_t k) const { return group.broken(group.at(k), links[k * degree]); }
};

struct DownSpins {
  Group group;
  HWY_INLINE Words operator()(size_t k) const { return group.at(k); }
};

struct UnlikeSpins {
  Group group;
  HWY_INLINE Words operator()(size_t k) const { return group.at(k) ^ hn::ShiftRight<32>(group.at(k)); }
};

inline void count(TemperBlock& block, uint32_t number) {
  constexpr size_t kRun = 32;  // Positions that stay in the first-level cache, with their neighbours.
  const Group group = group_of(block, number);
  const size_t degree = 2 * size_t{block.log->lattice.axes()}, half = block.sites / 2;
  Counters broken(half * degree), down(block.sites), unlike(block.sites);
  for (size_t first = 0; first < half; first += kRun) {
    const size_t last = std::min(first + kRun, half);
    // Every bond has one end of colour 0.
    for (size_t link = 0; link < degree; ++link)
      broken.add(BrokenBonds{group, &block.links[link], degree}, first, last);
    for (const size_t colour_start : {size_t{0}, half}) {
      down.add(DownSpins{group}, colour_start + first, colour_start + last);
      unlike.add(UnlikeSpins{group}, colour_start + first, colour_start + last);
    }
  }
  for (uint64_t k = block.samples.first; k < block.samples.end(); ++k) {
    const uint32_t sample = k % temper::kBlockSamples;
    uint64_t* counts = &block.counts[block.count_index(number * kLanes, sample, kBrokenBonds)];
    hn::StoreU(broken.of(sample), kWords, counts + kBrokenBonds * kLanes);
    hn::StoreU(down.of(sample), kWords, counts + kDownSpins * kLanes);
    hn::StoreU(unlike.of(sample), kWords, counts + kUnlikeSpins * kLanes);
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE::tempering
HWY_AFTER_NAMESPACE();

#endif
