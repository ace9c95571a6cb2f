// Checkerboard Metropolis updates. Included once for each instruction set.
#if defined(KETSEAL_CPU_TEMPER_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_TEMPER_SWEEP_INL_H
#undef KETSEAL_CPU_TEMPER_SWEEP_INL_H
#else
#define KETSEAL_CPU_TEMPER_SWEEP_INL_H
#endif

#include "kernels/cpu/temper/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE::tempering {

constexpr size_t kDrawsAtOnce = kLanes == 1 ? 2 : 4;  // Enough to hide the latency of Philox's rounds.

template <size_t kAxes>
using Thresholds = std::array<std::array<Words, 2 * kAxes + 1>, 2>;

// Lanes past the last temperature get zeros, and never flip.
template <size_t kAxes>
Thresholds<kAxes> thresholds_of(const temper::Oplog& log, size_t group) {
  const size_t used = std::min(kLanes, log.temperatures.size() - group * kLanes);
  Thresholds<kAxes> thresholds;
  for (size_t down = 0; down < 2; ++down) {
    for (size_t broken = 0; broken <= 2 * kAxes; ++broken) {
      std::array<uint64_t, kLanes> lanes{};
      for (size_t lane = 0; lane < used; ++lane) {
        lanes[lane] = log.temperatures[group * kLanes + lane].flips[down][broken];
      }
      const Words low = hn::LoadU(kWords, lanes.data());
      thresholds[down][broken] = joined(low, low);
    }
  }
  return thresholds;
}

// Where a spin with this many broken bonds would flip.
template <size_t kBroken, size_t kAxes, bool kAlike>
HWY_INLINE Words accepted(Words spins, Words drawn, const Thresholds<kAxes>& thresholds) {
  if constexpr (kAlike) return below(drawn, thresholds[0][std::min(kBroken, kAxes)]);
  constexpr size_t kEntry = std::min(kBroken, 2 * kAxes);
  return pick(spins, below(drawn, thresholds[1][kEntry]), below(drawn, thresholds[0][kEntry]));
}

template <size_t kAxes, bool kAlike>
HWY_INLINE void update(Group group, const temper::Link* links, size_t position, Words drawn,
                       const Thresholds<kAxes>& thresholds) {
  const Words spins = group.at(position);
  links += position * 2 * kAxes;
  const BitSum left =
      add_bits(group.broken(spins, links[0]), group.broken(spins, links[1]), group.broken(spins, links[2]));
  BitSum right = {group.broken(spins, links[3]), all(0)};
  if constexpr (kAxes == 3)
    right = add_bits(right.ones, group.broken(spins, links[4]), group.broken(spins, links[5]));
  const Words ones = left.ones ^ right.ones;
  const auto [twos, fours] = add_bits(left.twos, right.twos, left.ones & right.ones);

  const Words of_0_or_1 = pick(ones, accepted<1, kAxes, kAlike>(spins, drawn, thresholds),
                               accepted<0, kAxes, kAlike>(spins, drawn, thresholds));
  const Words of_2_or_3 = pick(ones, accepted<3, kAxes, kAlike>(spins, drawn, thresholds),
                               accepted<2, kAxes, kAlike>(spins, drawn, thresholds));
  const Words of_4_or_5 = pick(ones, accepted<5, kAxes, kAlike>(spins, drawn, thresholds),
                               accepted<4, kAxes, kAlike>(spins, drawn, thresholds));
  const Words of_4_to_6 = pick(twos, accepted<6, kAxes, kAlike>(spins, drawn, thresholds), of_4_or_5);
  group.put(position, spins ^ pick(fours, of_4_to_6, pick(twos, of_2_or_3, of_0_or_1)));
}

template <size_t kAxes, bool kAlike>
void sweep_as(TemperBlock& block, uint32_t number, const HalfSweep half) {
  const Thresholds<kAxes> thresholds = thresholds_of<kAxes>(*block.log, number);
  const Group group = group_of(block, number);
  const temper::Link* links = block.links.data();
  const size_t colour_start = size_t{half.colour} * (block.sites / 2);
  const uint64_t seed = block.samples.seed;
  const Words temperatures = hn::Iota(kWords, number * kLanes);
  const Quad counter = {all(block.samples.first / temper::kBlockSamples), all(half.colour), all(half.time),
                        all(static_cast<uint32_t>(Purpose::flips)) | hn::ShiftLeft<8>(temperatures)};
  // A draw serves two positions.
  for (size_t first = half.first; first < half.last; first += 2 * kDrawsAtOnce) {
    std::array<Quad, kDrawsAtOnce> draws;
    HWY_UNROLL(4)
    for (size_t k = 0; k < kDrawsAtOnce; ++k) {
      draws[k] = {counter.a, counter.b + all(first + 2 * k), counter.c, counter.d};
    }
    philox(draws, seed);
    HWY_UNROLL(4)
    for (size_t k = 0; k < kDrawsAtOnce; ++k) {
      if (first + 2 * k >= half.last) break;
      const size_t position = colour_start + first + 2 * k;
      update<kAxes, kAlike>(group, links, position, joined(draws[k].a, draws[k].b), thresholds);
      update<kAxes, kAlike>(group, links, position + 1, joined(draws[k].c, draws[k].d), thresholds);
    }
  }
}

inline void sweep(TemperBlock& block, uint32_t group, const HalfSweep& half) {
  if (block.log->lattice.axes() == 2)
    return (block.alike ? sweep_as<2, true> : sweep_as<2, false>)(block, group, half);
  (block.alike ? sweep_as<3, true> : sweep_as<3, false>)(block, group, half);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE::tempering
HWY_AFTER_NAMESPACE();

#endif
