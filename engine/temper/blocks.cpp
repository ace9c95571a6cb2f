#include "engine/temper/blocks.h"

#include <algorithm>

namespace ketseal::temper {
namespace {

// By site.
std::vector<uint32_t> positions_of(const Lattice& lattice) {
  const uint32_t sites = lattice.sites();
  std::vector<uint32_t> positions(sites);
  for (uint32_t site = 0; site < sites; ++site)
    positions[site] = lattice.colour(site) * (sites / 2) + site / 2;
  return positions;
}

// One bit of each position's word.
template <class Word>
Spins spins_in(const std::vector<Word>& words, uint32_t bit, const std::vector<uint32_t>& positions) {
  Spins spins((positions.size() + 7) / 8);
  for (size_t first = 0; first < positions.size(); first += 8) {
    uint64_t byte = 0;
    for (size_t k = 0; k < std::min<size_t>(8, positions.size() - first); ++k) {
      byte |= (words[positions[first + k]] >> bit & 1) << k;
    }
    spins[first / 8] = static_cast<uint8_t>(byte);
  }
  return spins;
}

}  // namespace

std::array<uint32_t, 4> negative_bonds(const Oplog& log, const Batch& block, uint32_t site) {
  if (log.couplings.empty()) {
    return shared_draw(log.disorder_seed.value_or(block.seed), block.first / kBlockSamples, site, 0,
                       Purpose::couplings, 0);
  }
  std::array<uint32_t, 4> negative{};
  for (size_t axis = 0; axis < log.couplings.size(); ++axis) {
    negative.at(axis) = log.couplings[axis][site] == '-' ? UINT32_MAX : 0;
  }
  return negative;
}

std::vector<Link> links_of(const Oplog& log, const Batch& block) {
  const std::vector<uint32_t> positions = positions_of(log.lattice);
  const size_t degree = 2 * size_t{log.lattice.axes()};
  std::vector<Link> links(positions.size() * degree);
  for (uint32_t site = 0; site < positions.size(); ++site) {
    const std::array<uint32_t, 4> negative = negative_bonds(log, block, site);
    for (uint32_t axis = 0; axis < log.lattice.axes(); ++axis) {
      const uint32_t here = positions[site], there = positions[log.lattice.next(site, axis)];
      links[here * degree + 2 * size_t{axis}] = {there, negative.at(axis)};
      links[there * degree + 2 * size_t{axis} + 1] = {here, negative.at(axis)};
    }
  }
  return links;
}

Ladder starting_ladder(const Oplog& log, const Batch& block) {
  const std::vector<uint32_t> positions = positions_of(log.lattice);
  const size_t temperatures = log.temperatures.size();
  Ladder ladder;
  ladder.spins.resize((positions.size() + kMarks) * temperatures);
  for (uint32_t site = 0; site < positions.size(); ++site) {
    for (uint32_t t = 0; t < temperatures; ++t) {
      const auto words = shared_draw(block.seed, block.first / kBlockSamples, site, 0, Purpose::spins, t);
      ladder.spins[positions[site] * temperatures + t] = words[0] | uint64_t{words[1]} << 32;
    }
  }
  ladder.records.lowest_energies.fill(kMaxEnergy);
  ladder.records.sums.resize(temperatures * kBlockSamples);
  ladder.records.lowest_spins.resize(positions.size());
  return ladder;
}

bool fits(const Ladder& ladder, const Oplog& log) {
  const size_t sites = log.lattice.sites(), temperatures = log.temperatures.size();
  return ladder.spins.size() == (sites + kMarks) * temperatures &&
         ladder.records.lowest_spins.size() == sites &&
         ladder.records.sums.size() == temperatures * kBlockSamples;
}

uint64_t block_bytes(const Oplog& log) {
  const uint64_t positions = log.lattice.sites() + kMarks, temperatures = log.temperatures.size();
  return positions *
             (temperatures * sizeof(uint64_t) + sizeof(Link) * 2 * log.lattice.axes() + sizeof(uint32_t)) +
         temperatures * kBlockSamples * sizeof(Sums) + sizeof(Records);
}

std::vector<Sums> summed(const Records& records, const Batch& block) {
  std::vector<Sums> totals(records.sums.size() / kBlockSamples);
  for (size_t t = 0; t < totals.size(); ++t) {
    for (uint64_t sample = block.first; sample < block.end(); ++sample) {
      const Sums& sums = records.sums[t * kBlockSamples + sample % kBlockSamples];
      std::ranges::transform(totals[t], sums, totals[t].begin(), std::plus());
    }
  }
  return totals;
}

Block results_of(const Oplog& log, const Batch& block, const Ladder& ladder,
                 const std::vector<std::vector<Sums>>& bin_ends) {
  const std::vector<uint32_t> positions = positions_of(log.lattice);
  const size_t temperatures = log.temperatures.size();
  const Records& records = ladder.records;
  Block results{.first = block.first, .samples = std::vector<Sample>(block.count)};
  for (size_t t = 0; t < temperatures; ++t) {
    std::vector<uint64_t> column(positions.size());  // It is read for every sample, so it should be compact.
    for (size_t k = 0; k < column.size(); ++k) column[k] = ladder.spins[k * temperatures + t];
    uint32_t lane = block.first % kBlockSamples;
    for (Sample& sample : results.samples) {
      sample.sums.push_back(records.sums[t * kBlockSamples + lane]);
      for (const uint32_t bit : {lane, lane + kBlockSamples})
        sample.spins.push_back(spins_in(column, bit, positions));
      ++lane;
    }
  }
  uint32_t lane = block.first % kBlockSamples;
  for (Sample& sample : results.samples) {
    sample.lowest_energy = records.lowest_energies.at(lane);
    sample.round_trips = records.round_trips.at(lane);
    sample.lowest_spins = spins_in(records.lowest_spins, lane++, positions);
  }
  for (size_t bin = 0; bin < kBins; ++bin) {
    std::vector<Sums>& sums = results.bins.at(bin) = bin_ends[bin];
    for (size_t t = 0; bin > 0 && t < temperatures; ++t) {
      std::ranges::transform(sums[t], bin_ends[bin - 1][t], sums[t].begin(), std::minus());
    }
  }
  return results;
}

bool thresholds_alike(const Oplog& log) {
  return std::ranges::all_of(log.temperatures, [&](const Temperature& temperature) {
    const std::vector<uint32_t>& up = temperature.flips[0];
    return up == temperature.flips[1] &&
           std::equal(up.begin() + log.lattice.axes() + 1, up.end(), up.begin() + log.lattice.axes());
  });
}

}  // namespace ketseal::temper
