#include "oplog/temper/random_oplog.h"

namespace ketseal::temper {
namespace {

class Dice {
 public:
  explicit Dice(uint64_t seed) : seed_(seed) {}

  uint32_t word() { return static_cast<uint32_t>(draw(seed_, thrown_++, 0, Purpose::probe)); }
  uint32_t between(uint32_t lowest, uint32_t highest) { return lowest + word() % (highest - lowest + 1); }
  uint32_t threshold() {
    constexpr std::array<uint32_t, 3> kEdges = {0, 1U << 31, UINT32_MAX};
    return between(0, 7) == 0 ? kEdges.at(between(0, 2)) : word();
  }

 private:
  uint64_t seed_;
  uint64_t thrown_ = 0;
};

Temperature random_temperature(Dice& dice, uint32_t axes, bool field) {
  Temperature temperature;
  auto& [up, down] = temperature.flips;
  for (uint32_t broken = 0; broken <= 2 * axes; ++broken) {
    up.push_back(field || broken <= axes ? dice.threshold() : up.back());
    down.push_back(field ? dice.threshold() : up.back());
  }
  temperature.exchange.resize(dice.between(4, 10));
  for (uint32_t& factor : temperature.exchange) factor = dice.threshold() | dice.word();
  return temperature;
}

}  // namespace

Oplog random_oplog(uint64_t seed) {
  const bool cubic = (seed & 1) != 0, field = (seed & 2) != 0, given = (seed & 4) != 0;
  Dice dice(seed);
  Oplog log;
  log.lattice.sides.resize(cubic ? 3 : 2);
  for (uint32_t& side : log.lattice.sides) side = 2 * dice.between(2, cubic ? 3 : 7);
  if (field) {
    log.field.numerator = static_cast<int32_t>(dice.between(1, 3)) * (dice.between(0, 1) == 0 ? 1 : -1);
    log.field.denominator = static_cast<int32_t>(dice.between(1, 4));
  }
  log.schedule.sweeps = dice.between(24, 48);
  log.schedule.warmup = dice.between(0, 12);
  log.schedule.period = dice.between(1, 3);
  if (given) {
    log.couplings.assign(log.lattice.axes(), std::string(log.lattice.sites(), '+'));
    for (std::string& signs : log.couplings) {
      for (char& sign : signs) sign = dice.between(0, 1) == 0 ? '+' : '-';
    }
  } else if (dice.between(0, 1) == 0) {
    log.disorder_seed = uint64_t{dice.word()} << 31;
  }
  // Few temperatures make round trips, and many fill more than one vector.
  const uint32_t temperatures = dice.between(0, 1) == 0 ? dice.between(1, 4) : dice.between(9, 11);
  for (uint32_t t = 0; t < temperatures; ++t) {
    log.temperatures.push_back(random_temperature(dice, log.lattice.axes(), field));
    log.temperatures.back().beta = std::to_string(t);
  }
  return log;
}

}  // namespace ketseal::temper
