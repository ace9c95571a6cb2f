#include <doctest/doctest.h>

#include "engine/cpu/cpu.h"
#include "engine/temper/tempering.h"
#include "engine/vulkan/vulkan.h"
#include "oplog/temper/random_oplog.h"
#include "verifier/temper/replay.h"

namespace ketseal::temper {
namespace {

std::vector<Block> blocks_on(Device& device, const Job& job, Snapshot from = {}) {
  std::vector<Block> blocks;
  simulate(device, job, {.deliver = [&](const Block& block) { blocks.push_back(block); }}, 2,
           std::move(from));
  return blocks;
}

std::vector<Block> replayed(const Oplog& log, const Batch& samples) {
  std::vector<Block> blocks(samples.blocks(kBlockSamples));
  for (size_t k = 0; k < blocks.size(); ++k)
    blocks[k] = verifier::replay(log, samples.block(kBlockSamples, k));
  return blocks;
}

struct Subject {
  std::string name;
  std::unique_ptr<Device> device;
  Tuning tuning;
};

std::vector<Subject> subjects() {
  std::vector<Subject> all;
  for (const std::string& set : cpu_instruction_sets())
    all.push_back({set, open_cpu({.instruction_set = set})});
  all.push_back({"threads", open_cpu({.threads = 3}), {.rounds_per_pause = 1, .all_thresholds = true}});
  all.push_back({"slices", open_cpu({.threads = 3}), {.blocks_at_once = 1, .slice_sites = 12}});
  all.push_back({"vulkan", open_vulkan({})});
  all.push_back({"as a GPU",
                 open_vulkan({.multiply = Multiply::portable, .as_gpu = true}),
                 {.blocks_at_once = 2, .all_thresholds = true}});
  return all;
}

// Energies near the limit, exchanges that need every factor, and counts of many bits.
Oplog extreme_oplog() {
  Oplog log = random_oplog(3);
  log.lattice = {{44, 42, 40}};
  log.field = {-29'000, 17};
  log.schedule = {.sweeps = 3, .warmup = 0, .period = 1};
  log.temperatures.resize(3, log.temperatures[0]);
  for (uint32_t t = 0; t < 3; ++t) {
    Temperature& one = log.temperatures[t];
    one.flips.at(t % 2).assign(7, UINT32_MAX);
    one.flips.at(1 - t % 2).assign(7, 1U << 20);
    one.exchange.assign(kMaxFactors, UINT32_MAX - (1U << 27));
  }
  std::swap(log.temperatures[0].flips[0], log.temperatures[0].flips[1]);
  std::swap(log.temperatures[1].flips[0], log.temperatures[1].flips[1]);
  return log;
}

TEST_CASE("every device and path gives the replay's blocks") {
  const std::vector<Subject> all = subjects();
  const auto check_all = [&](const Oplog& log, const Batch& samples) {
    const std::vector<Block> due = replayed(log, samples);
    for (const Subject& subject : all) {
      INFO(subject.name, " on ", log.lattice.name(), " with seed ", samples.seed);
      CHECK((blocks_on(*subject.device, {log, samples, subject.tuning}) == due));
    }
    return totals_of(due[0]);
  };
  const std::array<Batch, 3> shapes = {{{0, 0, 1}, {0, 29, 37}, {0, kSampleNumbers - 3, 3}}};
  uint64_t round_trips = 0;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    const Batch& shape = shapes.at(seed % shapes.size());
    round_trips +=
        check_all(random_oplog(seed), {seed * 0x9e3779b97f4a7c15, shape.first, shape.count}).round_trips;
  }
  CHECK(round_trips > 0);

  const Oplog extreme = extreme_oplog();
  REQUIRE(!fault_of(extreme.field, extreme.lattice));
  const Totals totals = check_all(extreme, {5, 31, 1});
  CHECK(totals.lowest_energy < -2'100'000'000);
  CHECK(totals.sums[0][kOverlap4] > Wide(Int128{1} << 64));

  Oplog tall = random_oplog(0);
  tall.schedule = {.sweeps = 2, .warmup = 0, .period = 1};
  tall.temperatures.resize(kMaxTemperatures, tall.temperatures[0]);
  check_all(tall, {6, 0, 2});
}

TEST_CASE("a sample depends on its number alone") {
  const Oplog log = random_oplog(1);
  const std::unique_ptr<Device> device = open_cpu({});
  const std::vector<Block> whole = blocks_on(*device, {log, {7, 0, 64}});
  CHECK((blocks_on(*device, {log, {7, 41, 1}})[0].samples[0] == whole[1].samples[9]));
  CHECK((whole[0].samples[9] != whole[1].samples[9]));
  CHECK((blocks_on(*device, {log, {7 + (uint64_t{1} << 32), 41, 1}})[0].samples[0] != whole[1].samples[9]));
}

TEST_CASE("any device goes on from any pause") {
  Oplog log = random_oplog(2);
  log.schedule = {.sweeps = 9, .warmup = 0, .period = 2};
  const Batch samples = {3, 30, 70};
  const std::vector<Block> due = replayed(log, samples);
  const auto snapshots_of = [&](Device& device, uint32_t blocks_at_once, const Snapshot& from) {
    std::vector<Snapshot> snapshots;
    const Observer observer = {[](const Block&) {},
                               [&](double, const auto& take) { snapshots.push_back(take()); }};
    simulate(device, {log, samples, {.blocks_at_once = blocks_at_once, .rounds_per_pause = 1}}, observer, 1,
             from);
    return snapshots;
  };
  const std::unique_ptr<Device> cpu = open_cpu({}), vulkan = open_vulkan({});
  std::vector<Snapshot> snapshots = snapshots_of(*vulkan, 3, {});
  REQUIRE(snapshots.size() == 10);
  // A smaller wave leaves blocks behind, at other rounds.
  for (Snapshot& later : snapshots_of(*cpu, 2, snapshots[2])) snapshots.push_back(std::move(later));
  for (Snapshot& snapshot : snapshots) {
    CHECK(fits(snapshot, {log, samples}));
    const std::vector<Block> rest(due.begin() + static_cast<ptrdiff_t>(snapshot.finished_blocks), due.end());
    for (Device* device : {cpu.get(), vulkan.get()})
      CHECK((blocks_on(*device, {log, samples}, snapshot) == rest));
    snapshot.underway.back().ladder.spins.pop_back();
    CHECK(!fits(snapshot, {log, samples}));
  }
}

}  // namespace
}  // namespace ketseal::temper
