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

using GroupCandidates = Candidates<256>;

// Calls apply(clock, candidates, how many) until it has had all the candidates of a group.
template <class Apply>
HWY_INLINE void draw_group(const FrameProgram& program, uint64_t seed, uint64_t group, const Apply& apply) {
  GroupCandidates candidates;
  for (const FastClock& clock : program.clocks) {
    for (candidates.start(clock, seed, group); !candidates.finished();) {
      size_t count = candidates.draw();
      while (count > 0 && candidates.position(count - 1) >= clock.positions) --count;
      apply(clock.number, candidates, count);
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
  const auto apply = [&](uint32_t clock, const GroupCandidates& candidates, size_t count) HWY_ATTR {
    const DenseTables::Site* sites = tables.sites[clock].data();
    for (size_t k = 0; k < count; ++k) {
      const DenseTables::Site site = sites[candidates.position(k) / frames::kGroupShots];
      const uint64_t* effect =
          effects + site.first_word + pickers[site.channel].outcome(candidates.choice(k)) * kRowWords;
      uint64_t* sum = sums[candidates.position(k) % frames::kGroupShots].data();
      HWY_UNROLL(4)
      for (size_t word = 0; word < kRowWords; word += hn::MaxLanes(kPart))
        hn::Store(hn::Load(kPart, sum + word) ^ hn::LoadU(kPart, effect + word), kPart, sum + word);
    }
  };
  for (uint64_t shot = batch.first; shot < batch.end(); shot += frames::kGroupShots) {
    sums.fill(quiet);
    draw_group(program, batch.seed, shot / frames::kGroupShots, apply);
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

// Lists the bits that errors flip among the rows of a group, and then flips them. Apart, neither step has a
// branch that depends on an outcome.
class FlipList {
 public:
  FlipList(const FrameProgram& program, const SparseTables& tables)
      : pickers_(program.pickers.data()),
        tables_(tables),
        row_bits_(static_cast<uint32_t>(8 * program.shape.row_bytes())) {}

  HWY_NOINLINE void apply(uint32_t clock, const GroupCandidates& candidates, size_t count, std::byte* rows) {
    constexpr size_t kAhead = 24;
    const SparseTables::Site* sites = tables_.sites[clock].data();
    const Picker* pickers = pickers_;
    const uint32_t row_bits = row_bits_;
    uint32_t* end = bits_.data();
    for (size_t k = 0; k < count; ++k) {
      __builtin_prefetch(sites + candidates.position(std::min(k + kAhead, count - 1)) / frames::kGroupShots);
      const uint64_t position = candidates.position(k), number = position / frames::kGroupShots;
      const Picker& picker = pickers[sites[number].channel()];
      const uint32_t flips = picker.flips[picker.outcome(candidates.choice(k))];
      const uint32_t row = position % frames::kGroupShots * row_bits;
      end = list(sites[number], flips, row, end);
      if (HWY_LIKELY(!sites[number].goes_on())) continue;
      const SparseTables::Site* more = &tables_.more[tables_.next[clock][number]];
      do {
        end = list(*more, flips, row, end);
        if (end > &bits_[kRoom]) end = flip(end, rows);
      } while (more++->goes_on());
    }
    flip(end, rows);
  }

 private:
  // For the first vector of every candidate.
  static constexpr size_t kRoom = GroupCandidates::kMost * SparseTables::kLanes;

  static HWY_INLINE uint32_t* list(const SparseTables::Site& site, uint32_t flips, uint32_t row,
                                   uint32_t* end) {
    constexpr hn::CappedTag<uint32_t, SparseTables::kLanes> kPart;
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < SparseTables::kLanes; lane += hn::MaxLanes(kPart)) {
      const auto effects = hn::Load(kPart, &site.lanes[lane]);
      const auto odd = hn::Set(kPart, Effect::kOddCauses) >> (effects & hn::Set(kPart, flips));
      const auto follows = hn::TestBit(odd, hn::Set(kPart, 1));
      hn::StoreU(hn::Compress(hn::ShiftRight<Effect::kCauseBits>(effects) + hn::Set(kPart, row), follows),
                 kPart, end);
      end += hn::CountTrue(kPart, follows);
    }
    return end;
  }

  // Gives the end of the emptied list.
  HWY_INLINE uint32_t* flip(const uint32_t* end, std::byte* rows) {
    static constexpr std::array<uint8_t, 8> kMasks = {1, 2, 4, 8, 16, 32, 64, 128};
    HWY_UNROLL(4)
    for (const uint32_t* bit = bits_.data(); bit != end; ++bit) rows[*bit / 8] ^= std::byte{kMasks[*bit % 8]};
    return bits_.data();
  }

  const Picker* pickers_;
  const SparseTables& tables_;
  uint32_t row_bits_;
  std::array<uint32_t, 2 * (kRoom + SparseTables::kLanes)> bits_;
};

inline void by_sparse_tables(const FrameProgram& program, const SparseTables& tables, const Batch& batch,
                             std::byte* rows) {
  const size_t row_bytes = program.shape.row_bytes();
  FlipList flips(program, tables);
  for (uint64_t first = batch.first; first < batch.end(); first += frames::kGroupShots) {
    if (tables.quiet_is_zero) {
      std::memset(rows, 0, frames::kGroupShots * row_bytes);
    } else {
      for (size_t shot = 0; shot < frames::kGroupShots; ++shot)
        std::memcpy(rows + shot * row_bytes, tables.quiet_row.data(), row_bytes);
    }
    draw_group(program, batch.seed, first / frames::kGroupShots,
               [&](uint32_t clock, const GroupCandidates& candidates, size_t count)
                   HWY_ATTR { flips.apply(clock, candidates, count, rows); });
    rows += frames::kGroupShots * row_bytes;
  }
}

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
