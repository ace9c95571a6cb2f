// The Vulkan device against the verifier's replay.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>

#include "engine/shards.h"
#include "engine/vulkan/vulkan.h"
#include "oplog/random_oplog.h"
#include "tests/common/against_replay.h"
#include "tests/vulkan/gates.h"

namespace ketseal::testing {
namespace {

// Each form of multiply goes with one size of group, because every pair of them is another kernel to compile.
const std::array<VulkanOptions, 6> kSetups = {{
    {.multiply = Multiply::native},
    {.multiply = Multiply::portable, .as_gpu = true},
    {.multiply = Multiply::native, .shard_qubits = 7, .tile_qubits = 5},
    {.multiply = Multiply::native, .shard_qubits = 2},
    {.multiply = Multiply::native, .tile_qubits = 4, .ops_per_dispatch = 1},
    {.multiply = Multiply::portable, .shard_qubits = 6, .ops_per_dispatch = 3, .as_gpu = true},
}};
constexpr size_t kPlain = 0;
constexpr size_t kAsGpu = 1;

Device& device(size_t setup) {
  // Never closed, since the layers that a device calls may be gone by the time that statics are destroyed.
  static auto& devices = *new std::array<std::unique_ptr<Device>, kSetups.size()>;
  if (!devices.at(setup)) devices.at(setup) = open_vulkan(kSetups.at(setup));
  return *devices.at(setup);
}

// Returns what both gave.
std::string check_log(Device& on, const Oplog& log, const Request& request = {},
                      const EngineOptions& options = {}) {
  std::string expected = replayed(log, request);
  CHECK(simulated(on, log, request, options) == expected);
  return expected;
}

// Returns how many of the runs overflowed.
unsigned check_random_logs(RandomOplogShape shape, unsigned logs) {
  unsigned overflows = 0;
  for (size_t setup = 0; setup < kSetups.size(); ++setup) {
    const unsigned shard = kSetups.at(setup).shard_qubits;
    const unsigned most_qubits = std::min(shard == 0 ? 12 : shard + 4, shape.dynamic ? 8U : 12U);
    for (uint64_t seed = setup * logs; seed < (setup + 1) * logs; ++seed) {
      shape.width = seed % 2 == 0 ? 32 : 64;
      shape.qubits = most_qubits - seed / 2 % (most_qubits + 1);
      INFO("setup ", setup, ", seed ", seed);
      const Oplog log = random_oplog(shape, seed);
      const EngineOptions options{.threads = 2, .max_copies = seed % 3};
      overflows += check_log(device(setup), log, full_request(log, seed, 8), options).starts_with("overflow");
    }
  }
  return overflows;
}

TEST_CASE("random op-logs") {
  CHECK(check_random_logs({.ops = 50}, 26) < 26);
}

TEST_CASE("random op-logs that overflow") {
  CHECK(check_random_logs({.ops = 30, .wild = true}, 26) > 26);
}

TEST_CASE("random dynamic op-logs") {
  CHECK(check_random_logs({.ops = 30, .dynamic = true}, 18) < 18);
}

TEST_CASE("states of many leaves, tiles and shards") {
  for (const uint32_t width : {32U, 64U}) {
    Oplog log = spread_log(18, width);
    const Oplog random = random_oplog({.qubits = 18, .width = width, .ops = 12}, width);
    log.ops.insert(log.ops.end(), random.ops.begin(), random.ops.end());
    const Request request = full_request(log, width, 500);
    const std::string expected = check_log(device(kPlain), log, request, {.threads = 3});
    CHECK(expected.starts_with("digest"));
    // The first is hashed by the kernel. The second has more shards than the host keeps windows.
    for (const unsigned shard_qubits : {17U, 12U}) {
      const auto gpu =
          open_vulkan({.multiply = Multiply::portable, .shard_qubits = shard_qubits, .as_gpu = true});
      CHECK(simulated(*gpu, log, request, {.threads = 3}) == expected);
    }
  }
}

TEST_CASE("leaves that are all zeros are skipped without a trace") {
  Oplog log{plain_header(17)};
  for (const Qubit qubit : {16U, 3U, 14U})
    log.ops.emplace_back(real_gate(log.header, {qubit}, {0.6, 0.8, 0.8, -0.6}));
  for (const size_t setup : {kPlain, kAsGpu}) check_log(device(setup), log, full_request(log, 1, 50));
}

TEST_CASE("layers of shears name the very op that overflows") {
  for (const uint32_t width : {32U, 64U}) {
    for (Qubit culprit = 0; culprit < 5; ++culprit) {
      Oplog log{plain_header(5, width)};
      log.ops.emplace_back(real_gate(log.header, {}, {1.5}));
      for (Qubit qubit = 0; qubit < 5; ++qubit) {
        const double t = qubit < culprit ? 0.25 : 1.5;
        log.ops.emplace_back(
            real_gate(log.header, {qubit},
                      qubit % 2 == 0 ? std::vector{1.0, -t, t, 1.0} : std::vector{t, 1.0, 1.0, -t}));
      }
      CHECK(check_log(device(kPlain), log) == fmt::format("overflow at op {}", culprit + 1));
    }
  }
}

TEST_CASE("the lowest overflow wins, though it lies in the last tile of the last shard") {
  Oplog log{plain_header(10)};
  for (Qubit qubit = 0; qubit < 10; ++qubit)
    log.ops.emplace_back(real_gate(log.header, {qubit}, {1, 0, 1, 0}));
  log.ops.emplace_back(real_gate(log.header, {}, {1.5}));
  log.ops.emplace_back(real_gate(log.header, {}, {1.5}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
  log.ops.emplace_back(real_gate(log.header, {}, {1.5}));
  for (size_t setup = 0; setup < kSetups.size(); ++setup)
    CHECK(check_log(device(setup), log) == "overflow at op 11");
}

TEST_CASE("more ops in a tile than a driver will loop over") {
  for (const auto& [qubits, ops] : {std::pair(2U, 70'001U), std::pair(12U, 1'500U)}) {
    Oplog log = spread_log(qubits);
    log.ops.resize(ops, real_gate(log.header, {1}, {0.6, -0.8, 0.8, 0.6}));
    CHECK(check_log(device(kPlain), log).starts_with("digest"));
  }
}

TEST_CASE("ranges that come again, when their records do not all fit on the device") {
  constexpr size_t kRange = 12;
  Oplog log = spread_log(kRange, 64);
  Gate wide{.targets = {0, 1}, .selectors = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
  wide.entries.resize(16 * wide.matrices());
  std::mt19937_64 random(1);
  while (log.ops.size() < 7 * kRange) {
    for (Fixed& entry : wide.entries) entry = {static_cast<int64_t>(random()) / 3, 0};
    log.ops.emplace_back(wide);
  }
  const auto state = device(kPlain).start(log);
  Oplog unrolled{log.header};
  for (const size_t range : {0, 1, 1, 2, 3, 4, 5, 6, 1, 6}) {
    state->apply(range * kRange, (range + 1) * kRange);
    for (size_t op = 0; op < kRange; ++op) unrolled.ops.push_back(log.ops[range * kRange + op]);
  }
  const Results expected = verifier::replay(unrolled, {}, 1);
  CHECK(expected.weight > Wide(0));
  CHECK(to_hex(tree_root(state->leaf_digests(log.header, 1))) == expected.state_digest);
}

TEST_CASE("sums hold the largest amplitudes and more signs than one pass takes") {
  for (const uint32_t width : {32U, 64U}) {
    Oplog log{plain_header(9, width)};
    const int64_t one = log.header.one();
    for (Qubit qubit = 0; qubit < 9; ++qubit)
      log.ops.emplace_back(real_gate(log.header, {qubit}, {1, 0, 1, 0}));
    log.ops.emplace_back(Gate{.entries = {{-2 * one, -2 * one}}});
    log.ops.emplace_back(Gate{.controls = {0, 8}, .entries = {{-one / 3, one / 5}}});
    Request request{.observables = {{}}};
    for (uint32_t k = 0; k < 72; ++k) {
      request.observables[0].terms.push_back({1, {{"XY"[k % 2], 8}, {'Z', k / 2 % 8}}});
      request.observables[0].terms.push_back({1, {{'Z', k % 9}, {'Z', (k % 9 + 1 + k / 9) % 9}}});
    }
    for (const size_t setup : {0, 1, 2}) CHECK(check_log(device(setup), log, request).starts_with("digest"));
  }
}

TEST_CASE("both forms of multiply answer the probe as the verifier does") {
  for (const size_t setup : {kPlain, kAsGpu}) {
    CHECK(device(setup).info().implementation.variant == (setup == kPlain ? "native" : "portable"));
    CHECK(device(setup).routines(32) == std::vector{Routine::mul_wide, Routine::fx64});
    CHECK(device(setup).routines(64) == std::vector{Routine::mul_wide, Routine::fx128});
    for (const Routine routine : {Routine::mul_wide, Routine::fx64, Routine::fx128}) {
      const ProbeRecipe recipe{routine, 7, 100'000};
      const std::vector<Operands> cases = probe_cases(recipe, 0, case_count(recipe));
      const bool same = device(setup).answer(routine, cases) == verifier::answer(routine, cases);
      CHECK(same);
    }
  }
}

TEST_CASE(
    "stages keep targets local and low qubits still, and exchanges lead from one to the next and home") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const auto local = static_cast<unsigned>(2 + seed % 7);
    const ShardShape shape{.qubits = 11, .local_qubits = local, .low_qubits = (local - 2) / 2};
    const Oplog log = random_oplog({.qubits = shape.qubits, .ops = 60}, seed);
    std::vector<Qubit> qubit_at(shape.qubits);
    std::iota(qubit_at.begin(), qubit_at.end(), 0U);
    size_t next = 0;
    Positions positions = home_positions(shape.qubits);
    for (const Stage& stage : plan_stages(log.ops, 0, log.ops.size(), shape)) {
      uint64_t moved = 0;
      for (const Exchange& exchange : exchanges_between(positions, stage.positions)) {
        CHECK((shape.low_qubits <= exchange.low && exchange.low < local && local <= exchange.high));
        CHECK((moved & (bit(exchange.low) | bit(exchange.high))) == 0);
        moved |= bit(exchange.low) | bit(exchange.high);
        std::swap(qubit_at.at(exchange.low), qubit_at.at(exchange.high));
      }
      positions = stage.positions;
      for (Qubit qubit = 0; qubit < shape.qubits; ++qubit)
        CHECK(qubit_at.at(stage.positions[qubit]) == qubit);
      CHECK(stage.local == mask_of(std::span(qubit_at).first(local)));
      CHECK(stage.first == next);
      for (; next < stage.last; ++next)
        CHECK((mask_of(std::get<Gate>(log.ops[next]).targets) & ~stage.local) == 0);
    }
    CHECK(next == log.ops.size());
    for (const Exchange& exchange : exchanges_between(positions, home_positions(shape.qubits)))
      std::swap(qubit_at.at(exchange.low), qubit_at.at(exchange.high));
    CHECK(std::ranges::is_sorted(qubit_at));
  }
}

}  // namespace
}  // namespace ketseal::testing
