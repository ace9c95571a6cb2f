#include "oplog/temper/results.h"

#include <bit>
#include <span>
#include <tuple>

namespace ketseal::temper {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Items>
void append(std::string& bytes, const Items& items) {
  bytes.append(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
}

}  // namespace

std::string bytes_of(const Block& block) {
  std::string bytes;
  append(bytes, std::array<uint64_t, 2>{block.first, block.samples.size()});
  for (const Sample& sample : block.samples) {
    append(bytes, std::array{static_cast<uint64_t>(sample.lowest_energy), sample.round_trips});
    append(bytes, sample.sums);
    append(bytes, sample.lowest_spins);
    for (const Spins& spins : sample.spins) append(bytes, spins);
  }
  for (const std::vector<Sums>& bin : block.bins) append(bytes, bin);
  return bytes;
}

void add(Totals& totals, const Totals& part) {
  if (part.sums.empty()) return;
  if (totals.sums.empty() || std::tie(part.lowest_energy, part.lowest_sample) <
                                 std::tie(totals.lowest_energy, totals.lowest_sample)) {
    totals.lowest_energy = part.lowest_energy;
    totals.lowest_sample = part.lowest_sample;
  }
  totals.round_trips += part.round_trips;
  totals.sums.resize(part.sums.size());
  for (size_t t = 0; t < part.sums.size(); ++t) {
    for (size_t k = 0; k < kSumNames.size(); ++k) totals.sums[t][k] += part.sums[t][k];
  }
}

Totals totals_of(const Block& block) {
  Totals totals;
  uint64_t number = block.first;
  for (const Sample& sample : block.samples) {
    Totals one{sample.lowest_energy, number++, sample.round_trips};
    for (const Sums& sums : sample.sums) std::ranges::copy(sums, one.sums.emplace_back().begin());
    add(totals, one);
  }
  return totals;
}

}  // namespace ketseal::temper
