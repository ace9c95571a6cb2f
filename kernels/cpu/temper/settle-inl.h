// The end of a round: sums, records and exchanges. Included once for each instruction set.
#if defined(KETSEAL_CPU_TEMPER_SETTLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_TEMPER_SETTLE_INL_H
#undef KETSEAL_CPU_TEMPER_SETTLE_INL_H
#else
#define KETSEAL_CPU_TEMPER_SETTLE_INL_H
#endif

#include <bit>
#include <cstdlib>

#include "kernels/cpu/temper/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE::tempering {

using temper::kBlockSamples;
using temper::kReplicas;
using Energies = std::array<std::array<int32_t, kReplicas>, kBlockSamples>;

// The block's samples, as bits of a word.
struct SampleRange {
  uint32_t first, last;

  explicit SampleRange(const Batch& samples)
      : first(samples.first % kBlockSamples), last(first + static_cast<uint32_t>(samples.count)) {}
};

inline Energies measure(TemperBlock& block, uint32_t t, bool add_up) {
  const int64_t sites = block.sites, bonds = sites * block.log->lattice.axes();
  const temper::Field field = block.log->field;
  const SampleRange samples(block.samples);
  const uint64_t* all_counts = &block.counts[block.count_index(t, 0, kBrokenBonds)];
  Energies energies{};
  for (size_t sample = samples.first; sample < samples.last; ++sample) {
    const uint64_t* counts = all_counts + sample * kTemperCounts * kLanes;
    // The sum of `terms` signs, from the count of those that are negative.
    const auto signs = [counts](int64_t terms, TemperCount count, uint32_t replica) {
      return terms - 2 * int64_t{static_cast<uint32_t>(counts[count * kLanes] >> (32 * replica))};
    };
    const int64_t m0 = signs(sites, kDownSpins, 0), m1 = signs(sites, kDownSpins, 1);
    const int64_t e0 = -signs(bonds, kBrokenBonds, 0) * field.denominator - m0 * field.numerator;
    const int64_t e1 = -signs(bonds, kBrokenBonds, 1) * field.denominator - m1 * field.numerator;
    energies[sample] = {static_cast<int32_t>(e0), static_cast<int32_t>(e1)};
    if (!add_up) continue;
    const int64_t overlap = signs(sites, kUnlikeSpins, 0), square = overlap * overlap;
    temper::Sums& sums = block.records.sums[size_t{t} * kBlockSamples + sample];
    sums[temper::kEnergy] += e0 + e1;
    sums[temper::kEnergy2] += e0 * e0 + e1 * e1;
    sums[temper::kMagnetisation] += m0 + m1;
    sums[temper::kAbsMagnetisation] += std::abs(m0) + std::abs(m1);
    sums[temper::kOverlap] += overlap;
    sums[temper::kOverlap2] += square;
    sums[temper::kOverlap4] += Int128{square} * square;
  }
  return energies;
}

inline void note_records(TemperBlock& block, uint32_t t, const Energies& energies) {
  const SampleRange samples(block.samples);
  uint64_t bits = 0;
  for (uint32_t sample = samples.first; sample < samples.last; ++sample) {
    const auto [e0, e1] = energies[sample];
    if (std::min(e0, e1) >= block.records.lowest_energies[sample]) continue;
    block.records.lowest_energies[sample] = std::min(e0, e1);
    bits |= uint64_t{1} << (sample + (e1 < e0 ? kBlockSamples : 0));
  }
  if (bits != 0) block.lowest.push_back({t, bits});
}

// In units of 2^-32, that the colder replica takes on this much more energy.
inline uint64_t chance_of(std::span<const uint32_t> factors, int64_t rise) {
  auto bits = static_cast<uint64_t>(std::max<int64_t>(rise, 0));
  if (bits >> factors.size() != 0) return 0;
  uint64_t chance = uint64_t{1} << 32;
  for (; bits != 0; bits &= bits - 1) chance = chance * factors[std::countr_zero(bits)] >> 32;
  return chance;
}

inline void choose_swaps(TemperBlock& block, uint32_t t, uint32_t round, const Energies& hotter,
                         const Energies& colder) {
  const auto drawn = temper::shared_draw(block.samples.seed, block.samples.first / kBlockSamples, 0, round,
                                         Purpose::exchanges, t);
  const std::span<const uint32_t> factors = block.log->temperatures[t].exchange;
  const bool add_up = round >= block.log->schedule.warmup_rounds();
  const SampleRange samples(block.samples);
  uint64_t bits = 0;
  for (uint32_t sample = samples.first; sample < samples.last; ++sample) {
    for (uint32_t r = 0; r < kReplicas; ++r) {
      const uint64_t swaps =
          drawn[r] < chance_of(factors, int64_t{hotter[sample][r]} - colder[sample][r]) ? 1 : 0;
      bits |= swaps << (sample + r * kBlockSamples);
      if (add_up) block.records.sums[size_t{t} * kBlockSamples + sample][temper::kSwaps] += swaps;
    }
  }
  if (bits != 0) block.swapped.push_back({t, bits});
}

inline void swap_replicas(TemperBlock& block, size_t first, size_t last) {
  constexpr size_t kRun = 128;  // Positions that stay in the first-level cache from pair to pair.
  for (; first < last; first += kRun) {
    const size_t end = std::min(first + kRun, last) * kLanes;
    for (const auto [t, bits] : block.swapped) {
      uint64_t *hotter = &block.spins[block.index(t, 0)], *colder = &block.spins[block.index(t + 1, 0)];
      for (size_t k = first * kLanes; k < end; k += kLanes) {
        const uint64_t changes = (hotter[k] ^ colder[k]) & bits;
        hotter[k] ^= changes;
        colder[k] ^= changes;
      }
    }
  }
}

inline void count_round_trips(TemperBlock& block, uint32_t coldest) {
  const uint32_t was_hottest = block.sites, returning = block.sites + 1;
  swap_replicas(block, was_hottest, returning + 1);
  for (uint64_t& back = block.spins[block.index(0, returning)]; back != 0; back &= back - 1) {
    ++block.records.round_trips[std::countr_zero(back) % kBlockSamples];
  }
  block.spins[block.index(0, was_hottest)] = UINT64_MAX;
  block.spins[block.index(coldest, returning)] = block.spins[block.index(coldest, was_hottest)];
}

inline void settle(TemperBlock& block, uint32_t round) {
  const auto temperatures = static_cast<uint32_t>(block.log->temperatures.size());
  block.lowest.clear();
  block.swapped.clear();
  Energies hotter{};
  for (uint32_t t = 0; t < temperatures; ++t) {
    const Energies energies = measure(block, t, round >= block.log->schedule.warmup_rounds());
    note_records(block, t, energies);
    if (t > 0 && (t - 1) % 2 == round % 2) choose_swaps(block, t - 1, round, hotter, energies);
    hotter = energies;
  }
  if (temperatures > 1) count_round_trips(block, temperatures - 1);
}

inline void trade(TemperBlock& block, uint32_t first, uint32_t last) {
  const auto either = [](uint64_t word) { return static_cast<uint32_t>(word | word >> 32); };
  // A later record of the same round replaces an earlier one.
  for (const auto [t, bits] : block.lowest) {
    const uint64_t* spins = &block.spins[block.index(t, 0)];
    for (size_t k = first; k < last; ++k) {
      uint32_t& lowest = block.records.lowest_spins[k];
      lowest = (lowest & ~either(bits)) | either(spins[k * kLanes] & bits);
    }
  }
  swap_replicas(block, first, last);
}

}  // namespace ketseal::cpu::HWY_NAMESPACE::tempering
HWY_AFTER_NAMESPACE();

#endif
