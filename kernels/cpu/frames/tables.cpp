#include "kernels/cpu/frames/tables.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace ketseal::cpu {

constexpr ByteChanges kByteChanges = [] {
  ByteChanges changes = {};
  for (size_t flips = 0; flips < changes.size(); ++flips) {
    for (size_t code = 0; code < changes[flips].size(); ++code)
      changes[flips][code] = static_cast<uint8_t>(count_bits(flips & code >> 3) % 2 << code % 8);
  }
  return changes;
}();

std::optional<DenseTables> dense_tables(const FrameProgram& program, const Effects& effects) {
  constexpr uint64_t kMaxWords = uint64_t{1} << 17;
  DenseTables tables{.words = std::bit_ceil(effects.quiet_row.size())};
  uint64_t rows = 0;
  for (size_t k = 0; k < program.log.channels.size(); ++k)
    rows += program.totals.sites[k] * (program.log.channels[k].outcomes.size() + 1);
  if (tables.words > kMaxDenseWords || rows * tables.words > kMaxWords) return std::nullopt;

  tables.quiet_row = effects.quiet_row;
  tables.quiet_row.resize(tables.words);
  tables.rows.resize(rows * tables.words);
  size_t next = 0;
  for (const std::vector<Effects::Site>& sites : effects.sites) {
    tables.sites.emplace_back().reserve(sites.size());
    for (const Effects::Site& site : sites) {
      tables.sites.back().push_back({site.channel, static_cast<uint32_t>(next)});
      for (size_t k = 0; k <= program.log.channels[site.channel].outcomes.size(); ++k, next += tables.words) {
        const auto& changes = kByteChanges[program.pickers[site.channel].flips[k]];
        for (const Effect effect : effects.of(site))
          tables.rows[next + effect.byte() / 8] ^= uint64_t{changes[effect.code()]}
                                                   << (effect.byte() % 8 * 8);
      }
    }
  }
  return tables;
}

SparseTables sparse_tables(const FrameProgram& program, const Effects& effects) {
  SparseTables tables{.more = {Effect{}},
                      .quiet_row = effects.quiet_row,
                      .quiet_is_zero = std::ranges::all_of(effects.quiet_row, std::logical_not())};
  // Spare effects change nothing, and touch different bytes so that none waits for another.
  SparseTables::Site blank;
  for (uint32_t k = 0; k < blank.effects.size(); ++k)
    blank.effects[k] = Effect::of(k < program.shape.row_bytes() ? 8 * k : 0, 0);

  for (const std::vector<Effects::Site>& sites : effects.sites) {
    tables.sites.emplace_back().reserve(sites.size());
    for (const Effects::Site& site : sites) {
      SparseTables::Site& packed = tables.sites.back().emplace_back(blank);
      const std::span<const Effect> all = effects.of(site);
      packed.channel = site.channel;
      std::copy_n(all.begin(), std::min(all.size(), SparseTables::kFixed), packed.effects.begin());
      if (all.size() <= SparseTables::kFixed) continue;
      packed.more = static_cast<uint32_t>(tables.more.size());
      tables.more.insert(tables.more.end(), all.begin() + SparseTables::kFixed, all.end());
      tables.more.emplace_back();
    }
  }
  return tables;
}

}  // namespace ketseal::cpu
