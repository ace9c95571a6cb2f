// Shots as sums of the effects of their errors. Included once for each instruction set.
#if defined(KETSEAL_CPU_FRAMES_TABLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_FRAMES_TABLES_INL_H
#undef KETSEAL_CPU_FRAMES_TABLES_INL_H
#else
#define KETSEAL_CPU_FRAMES_TABLES_INL_H
#endif

#include <cstring>

#include "kernels/cpu/frames/candidates-inl.h"
#include "kernels/cpu/frames/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// Calls apply(site, shot in the group, choice) for each candidate of a group.
template <class Site, class Apply>
HWY_INLINE void each_candidate(const FrameProgram& program,
                               const std::vector<std::vector<Site>>& sites_by_clock, uint64_t seed,
                               uint64_t group, const Apply& apply) {
  Candidates<256> candidates;
  for (const FastClock& clock : program.clocks) {
    const Site* sites = sites_by_clock[clock.number].data();
    const uint64_t end = clock.positions;
    for (candidates.start(clock, seed, group); !candidates.finished();) {
      const size_t count = candidates.draw();
      for (size_t k = 0; k < count && candidates.position(k) < end; ++k) {
        const uint64_t position = candidates.position(k);
        apply(sites[position / frames::kGroupShots], position % frames::kGroupShots, candidates.choice(k));
      }
    }
  }
}

template <size_t kRowWords>
void by_dense_rows(const FrameProgram& program, const DenseTables& tables, const Batch& batch,
                   std::byte* rows) {
  constexpr hn::CappedTag<uint64_t, kRowWords> kPart;
  using Row = std::array<uint64_t, kRowWords>;
  const Picker* pickers = program.pickers.data();
  const uint64_t* effects = tables.rows.data();
  const size_t row_bytes = program.shape.row_bytes();
  Row quiet;
  std::copy_n(tables.quiet_row.begin(), kRowWords, quiet.begin());

  // The sums do not overlap as packed rows would, so no load waits for a neighbour's store.
  alignas(64) std::array<Row, frames::kGroupShots> sums;
  const auto apply = [&](DenseTables::Site site, uint64_t shot, uint64_t choice) HWY_ATTR {
    const uint64_t* effect = effects + site.first_word + pickers[site.channel].outcome(choice) * kRowWords;
    for (size_t k = 0; k < kRowWords; k += hn::MaxLanes(kPart))
      hn::Store(hn::Load(kPart, &sums[shot][k]) ^ hn::LoadU(kPart, effect + k), kPart, &sums[shot][k]);
  };
  for (uint64_t shot = batch.first; shot < batch.end(); shot += frames::kGroupShots) {
    sums.fill(quiet);
    each_candidate(program, tables.sites, batch.seed, shot / frames::kGroupShots, apply);
    HWY_UNROLL(8)
    for (const Row& sum : sums) {
      std::memcpy(rows, sum.data(), sizeof sum);
      rows += row_bytes;
    }
  }
}

template <size_t kRowWords = 1>
void by_dense_tables(const FrameProgram& program, const DenseTables& tables, const Batch& batch,
                     std::byte* rows) {
  if constexpr (kRowWords < kMaxDenseWords) {
    if (tables.words > kRowWords) return by_dense_tables<2 * kRowWords>(program, tables, batch, rows);
  }
  by_dense_rows<kRowWords>(program, tables, batch, rows);
}

inline void by_sparse_tables(const FrameProgram& program, const SparseTables& tables, const Batch& batch,
                             std::byte* rows) {
  const Picker* pickers = program.pickers.data();
  const Effect* more = tables.more.data();
  const size_t row_bytes = program.shape.row_bytes();
  for (uint64_t first = batch.first; first < batch.end(); first += frames::kGroupShots) {
    if (tables.quiet_is_zero) {
      std::memset(rows, 0, frames::kGroupShots * row_bytes);
    } else {
      for (size_t shot = 0; shot < frames::kGroupShots; ++shot)
        std::memcpy(rows + shot * row_bytes, tables.quiet_row.data(), row_bytes);
    }
    const auto apply = [=](const SparseTables::Site& site, uint64_t shot, uint64_t choice) {
      const Picker& picker = pickers[site.channel];
      const auto& changes = kByteChanges[picker.flips[picker.outcome(choice)]];
      std::byte* row = rows + shot * row_bytes;
      HWY_UNROLL(8)
      for (const Effect effect : site.effects) row[effect.byte()] ^= std::byte{changes[effect.code()]};
      if (HWY_LIKELY(site.more == 0)) return;
      for (const Effect* effect = more + site.more; effect->causes() != 0; ++effect)
        row[effect->byte()] ^= std::byte{changes[effect->code()]};
    };
    each_candidate(program, tables.sites, batch.seed, first / frames::kGroupShots, apply);
    rows += frames::kGroupShots * row_bytes;
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
