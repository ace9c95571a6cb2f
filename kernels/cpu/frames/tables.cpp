#include "kernels/cpu/frames/tables.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace ketseal::cpu {

namespace {

// Takes as many of the effects as fit.
SparseTables::Site take_site(uint32_t channel, std::span<const Effect>& effects) {
  const size_t count = std::min(effects.size(), SparseTables::kLanes - 1);
  SparseTables::Site site = {{Effect::of(2 * channel + (count < effects.size() ? 1 : 0), 0).packed}};
  for (size_t k = 0; k < count; ++k) site.lanes[k + 1] = effects[k].packed;
  effects = effects.subspan(count);
  return site;
}

}  // namespace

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
        const uint32_t flips = program.pickers[site.channel].flips[k];
        for (const Effect effect : effects.of(site))
          tables.rows[next + effect.bit() / 64] ^= uint64_t{effect.follows(flips)} << (effect.bit() % 64);
      }
    }
  }
  return tables;
}

SparseTables sparse_tables(const Effects& effects) {
  SparseTables tables{.quiet_row = effects.quiet_row,
                      .quiet_is_zero = std::ranges::all_of(effects.quiet_row, std::logical_not())};
  for (const std::vector<Effects::Site>& sites : effects.sites) {
    tables.sites.emplace_back().reserve(sites.size());
    tables.next.emplace_back().reserve(sites.size());
    for (const Effects::Site& site : sites) {
      std::span<const Effect> left = effects.of(site);
      tables.sites.back().push_back(take_site(site.channel, left));
      tables.next.back().push_back(static_cast<uint32_t>(tables.more.size()));
      while (!left.empty()) tables.more.push_back(take_site(site.channel, left));
    }
  }
  return tables;
}

}  // namespace ketseal::cpu
