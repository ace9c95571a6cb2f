#include "verifier/temper/replay.h"

#include <cstdlib>
#include <utility>

namespace ketseal::verifier {
namespace {

using namespace temper;

constexpr double kFlipWork = 2;

// The last end of the ladder that a replica has seen. The coldest counts only after the hottest.
enum class Seen { neither, hottest, coldest };

struct Replica {
  std::vector<int8_t> spins;  // +1 or -1.
  int64_t energy = 0;         // As last measured.
  Seen seen = Seen::neither;
};

// One disorder sample.
struct System {
  std::vector<int8_t> couplings;                       // In the order of Replay::neighbours_.
  std::vector<std::array<Replica, kReplicas>> ladder;  // By temperature.
  Sample results;
};

int8_t sign_in(uint32_t word, uint64_t sample) {
  return static_cast<int8_t>((word >> sample % kBlockSamples & 1) != 0 ? -1 : 1);
}

Spins packed(const std::vector<int8_t>& spins) {
  Spins bytes((spins.size() + 7) / 8);
  for (size_t site = 0; site < spins.size(); ++site) {
    if (spins[site] < 0) bytes[site / 8] |= static_cast<uint8_t>(1U << site % 8);
  }
  return bytes;
}

// Whether the colder replica takes on this much more energy.
bool exchanges(const std::vector<uint32_t>& factors, int64_t rise, uint32_t word) {
  uint64_t chance = uint64_t{1} << 32;
  for (size_t k = 0; rise > 0; ++k, rise /= 2) {
    if (rise % 2 == 1) chance = k < factors.size() ? chance * factors[k] >> 32 : 0;
  }
  return word < chance;
}

class Replay {
 public:
  Replay(const temper::Oplog& log, const Batch& block)
      : log_(log),
        batch_(block),
        sites_(log.lattice.sites()),
        degree_(2 * size_t{log.lattice.axes()}),
        temperatures_(static_cast<uint32_t>(log.temperatures.size())) {
    for (uint32_t site = 0; site < sites_; ++site) {
      coloured_.at(log.lattice.colour(site)).push_back(site);
      for (uint32_t axis = 0; axis < log.lattice.axes(); ++axis) {
        neighbours_.insert(neighbours_.end(),
                           {log.lattice.next(site, axis), log.lattice.previous(site, axis)});
      }
    }
    for (uint64_t sample = block.first; sample < block.end(); ++sample) systems_.push_back(start(sample));
    for (std::vector<Sums>& bin : bins_) bin.resize(temperatures_);
  }

  Block run(const std::stop_token& stop) {
    const Schedule& schedule = log_.schedule;
    for (uint32_t round = 0; round < schedule.rounds(); ++round) {
      for (uint32_t t = 0; t < temperatures_; ++t) {
        for (uint32_t time = schedule.first_sweep(round); time < schedule.first_sweep(round + 1); ++time) {
          throw_if_stopped(stop);
          for (const uint32_t colour : {0U, 1U}) sweep(t, time, colour);
        }
      }
      while (round >= schedule.bin_start(bin_ + 1)) ++bin_;
      measuring_ = round >= schedule.warmup_rounds();
      for (System& system : systems_) {
        for (uint32_t t = 0; t < temperatures_; ++t) measure(system, t);
        for (uint32_t t = round % 2; t + 1 < temperatures_; t += 2) exchange(system, t, round);
        if (temperatures_ > 1) count_round_trips(system);
      }
    }
    Block block{.first = batch_.first, .bins = bins_};
    for (System& system : systems_) {
      for (const auto& replicas : system.ladder) {
        for (const Replica& replica : replicas) system.results.spins.push_back(packed(replica.spins));
      }
      block.samples.push_back(std::move(system.results));
    }
    return block;
  }

 private:
  std::array<uint32_t, 4> words(uint32_t place, uint32_t time, Purpose purpose, uint32_t t) const {
    const uint64_t seed =
        purpose == Purpose::couplings ? log_.disorder_seed.value_or(batch_.seed) : batch_.seed;
    return shared_draw(seed, batch_.first / kBlockSamples, place, time, purpose, t);
  }

  // Of the bond from a site to the next along an axis.
  int8_t coupling(uint64_t sample, uint32_t site, uint32_t axis) const {
    if (log_.couplings.empty()) return sign_in(words(site, 0, Purpose::couplings, 0).at(axis), sample);
    return static_cast<int8_t>(log_.couplings[axis][site] == '-' ? -1 : 1);
  }

  System start(uint64_t sample) const {
    System system;
    system.ladder.resize(temperatures_);
    system.results.sums.resize(temperatures_);
    for (uint32_t site = 0; site < sites_; ++site) {
      for (uint32_t axis = 0; axis < log_.lattice.axes(); ++axis) {
        system.couplings.push_back(coupling(sample, site, axis));
        system.couplings.push_back(coupling(sample, log_.lattice.previous(site, axis), axis));
      }
      for (uint32_t t = 0; t < temperatures_; ++t) {
        const std::array<uint32_t, 4> drawn = words(site, 0, Purpose::spins, t);
        for (uint32_t r = 0; r < kReplicas; ++r)
          system.ladder[t][r].spins.push_back(sign_in(drawn[r], sample));
      }
    }
    return system;
  }

  // The sum of J * s * s' over a site's bonds.
  int bond_sum(const System& system, const Replica& replica, uint32_t site) const {
    int sum = 0;
    for (size_t k = site * degree_; k < (site + 1) * degree_; ++k) {
      sum += system.couplings[k] * replica.spins[neighbours_[k]];
    }
    return sum * replica.spins[site];
  }

  void sweep(uint32_t t, uint32_t time, uint32_t colour) {
    std::array<uint32_t, 4> drawn{};
    for (const uint32_t site : coloured_.at(colour)) {
      const uint32_t second = site / 2 % 2;  // Two sites of a colour take one draw.
      if (second == 0) drawn = words(site / 4 * 2 + colour, time, Purpose::flips, t);
      for (System& system : systems_) {
        for (uint32_t r = 0; r < kReplicas; ++r) {
          Replica& replica = system.ladder[t][r];
          int8_t& spin = replica.spins[site];
          const auto broken =
              static_cast<size_t>(static_cast<int>(degree_) - bond_sum(system, replica, site)) / 2;
          const bool flips = drawn[2 * second + r] < log_.temperatures[t].flips[spin < 0 ? 1 : 0][broken];
          spin = static_cast<int8_t>(flips ? -spin : spin);
        }
      }
    }
  }

  void add(System& system, uint32_t t, Sum sum, Int128 value) {
    if (!measuring_) return;
    system.results.sums[t][sum] += value;
    bins_.at(bin_)[t][sum] += value;
  }

  void measure(System& system, uint32_t t) {
    for (Replica& replica : system.ladder[t]) {
      int64_t bonds = 0, magnetisation = 0;
      for (const uint32_t site : coloured_[0]) bonds += bond_sum(system, replica, site);
      for (const int8_t spin : replica.spins) magnetisation += spin;
      replica.energy = -bonds * log_.field.denominator - magnetisation * log_.field.numerator;
      if (replica.energy < system.results.lowest_energy) {
        system.results.lowest_energy = replica.energy;
        system.results.lowest_spins = packed(replica.spins);
      }
      add(system, t, kEnergy, replica.energy);
      add(system, t, kEnergy2, Int128{replica.energy} * replica.energy);
      add(system, t, kMagnetisation, magnetisation);
      add(system, t, kAbsMagnetisation, std::abs(magnetisation));
    }
    const auto& [one, other] = system.ladder[t];
    Int128 overlap = 0;
    for (uint32_t site = 0; site < sites_; ++site) overlap += one.spins[site] == other.spins[site] ? 1 : -1;
    add(system, t, kOverlap, overlap);
    add(system, t, kOverlap2, overlap * overlap);
    add(system, t, kOverlap4, overlap * overlap * overlap * overlap);
  }

  void exchange(System& system, uint32_t t, uint32_t round) {
    const std::array<uint32_t, 4> drawn = words(0, round, Purpose::exchanges, t);
    for (uint32_t r = 0; r < kReplicas; ++r) {
      Replica &hotter = system.ladder[t][r], &colder = system.ladder[t + 1][r];
      if (!exchanges(log_.temperatures[t].exchange, hotter.energy - colder.energy, drawn[r])) continue;
      std::swap(hotter, colder);
      add(system, t, kSwaps, 1);
    }
  }

  static void count_round_trips(System& system) {
    for (Replica& replica : system.ladder.front()) {
      if (replica.seen == Seen::coldest) ++system.results.round_trips;
      replica.seen = Seen::hottest;
    }
    for (Replica& replica : system.ladder.back()) {
      if (replica.seen == Seen::hottest) replica.seen = Seen::coldest;
    }
  }

  const temper::Oplog& log_;
  Batch batch_;
  uint32_t sites_;
  size_t degree_;
  uint32_t temperatures_;
  std::array<std::vector<uint32_t>, 2> coloured_;  // The sites of each colour.
  std::vector<uint32_t> neighbours_;               // By site, then axis: the next and the previous.
  std::vector<System> systems_;
  std::array<std::vector<Sums>, kBins> bins_;
  uint32_t bin_ = 0;
  bool measuring_ = false;
};

}  // namespace

Block replay(const temper::Oplog& log, const Batch& block, const std::stop_token& stop) {
  return Replay(log, block).run(stop);
}

Cost cost_of(const temper::Oplog& log, const Batch& samples) {
  const double sites = log.lattice.sites(), temperatures = static_cast<double>(log.temperatures.size());
  const double passes = 1.0 + log.schedule.sweeps + log.schedule.rounds();
  const double work =
      static_cast<double>(samples.count) * temperatures * kReplicas * sites * passes * kFlipWork;
  // Lists that grow may take twice their size, and the results are held again as bytes.
  const double system = 2 * (sites * (6 + temperatures * kReplicas * 1.25) + temperatures * 2 * sizeof(Sums));
  const double shared = 2 * (sites * 7 * sizeof(uint32_t) + temperatures * 2 * kBins * sizeof(Sums));
  return {work, work,
          shared + system * static_cast<double>(std::min<uint64_t>(samples.count, kBlockSamples))};
}

}  // namespace ketseal::verifier
