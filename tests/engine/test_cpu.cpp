#include <doctest/doctest.h>

#include <algorithm>
#include <cfenv>

#include "engine/cpu/cpu.h"
#include "oplog/random_oplog.h"
#include "tests/common/against_replay.h"

namespace ketseal::testing {
namespace {

constexpr int64_t kOne = int64_t{1} << 30;

// Every instruction set, with 1, 2 and 5 threads, and with sizes forced small and not.
void check_everywhere(const Oplog& log, const Request& request, const std::string& expected) {
  for (const std::string& instruction_set : cpu_instruction_sets()) {
    for (const CpuOptions& options : {CpuOptions{1, instruction_set}, CpuOptions{2, instruction_set, 7, 5},
                                      CpuOptions{5, instruction_set, 9, 7}}) {
      INFO(instruction_set, ", ", options.threads, " threads");
      CHECK(simulated(*open_cpu(options), log, request, {.threads = options.threads}) == expected);
    }
  }
}

// Gives how many of the op-logs ended in an overflow.
size_t check_random(RandomOplogShape shape, std::initializer_list<uint32_t> sizes, uint64_t seeds,
                    uint64_t shots) {
  size_t overflows = 0;
  for (const uint32_t width : {32, 64}) {
    for (const uint32_t qubits : sizes) {
      for (uint64_t seed = 0; seed < seeds; ++seed) {
        INFO(qubits, " qubits, width ", width, ", seed ", seed);
        shape.qubits = qubits;
        shape.width = width;
        const Oplog log = random_oplog(shape, 1000 * qubits + seed);
        validate(log);
        const Request request = full_request(log, seed, shots);
        const std::string expected = replayed(log, request);
        overflows += expected.starts_with("overflow") ? 1 : 0;
        check_everywhere(log, request, expected);
      }
    }
  }
  return overflows;
}

TEST_CASE("static op-logs give the replay's results") {
  CHECK(check_random({.ops = 50}, {0, 1, 2, 3, 4, 6, 8, 11}, 5, 30) < 10);
  check_random({.ops = 40}, {14, 16}, 1, 3000);
}

TEST_CASE("extreme entries give the replay's results or its overflow") {
  const size_t overflows = check_random({.ops = 40, .wild = true}, {1, 2, 3, 5, 8, 12}, 20, 5);
  CHECK(overflows > 40);
  CHECK(overflows < 200);
}

TEST_CASE("dynamic op-logs give the replay's results, or the fault of its lowest failing shot") {
  check_random({.ops = 40, .dynamic = true}, {1, 2, 5, 8}, 4, 40);
  check_random({.ops = 40, .dynamic = true}, {15}, 1, 3);
  CHECK(check_random({.ops = 120, .wild = true, .dynamic = true}, {2, 4}, 15, 30) > 3);
}

TEST_CASE("a state larger than the caches gives the replay's digest") {
  const Oplog log = random_oplog({.qubits = 21, .ops = 40}, 5);
  CHECK(simulated(*open_cpu({.threads = 2}), log, {}, {.threads = 2}) == replayed(log, {}));
}

TEST_CASE("leaves that are hashed side by side give the replay's digest, also when some are zero") {
  for (const uint32_t width : {32, 64}) {
    Oplog log = random_oplog({.qubits = 18, .width = width, .ops = 22}, 2);
    const Fixed unit{log.header.one(), 0};
    log.ops.emplace_back(
        Gate{.selectors = {13, 15, 17}, .entries = {unit, {}, unit, unit, {}, unit, {}, unit}});
    check_everywhere(log, {}, replayed(log, {}));
  }
}

TEST_CASE("a state with few amplitudes gives the replay's results while it is a list, and once it is whole") {
  for (const uint32_t width : {32, 64}) {
    for (const uint32_t spread : {1, 3, 12}) {
      Oplog log = random_oplog({.qubits = spread, .width = width, .ops = 12}, 1);
      log.header = plain_header(17, width);
      const Fixed unit{log.header.one(), 0};
      for (Qubit qubit = spread; qubit < 17; ++qubit)
        log.ops.emplace_back(
            Gate{.targets = {qubit}, .controls = {qubit / 2}, .entries = {{}, unit, unit, {}}});
      log.ops.emplace_back(
          Gate{.targets = {16}, .selectors = {0}, .entries = std::vector<Fixed>(8, {unit.re / 3, 1})});
      Request request = full_request(log, 1, 20);
      check_everywhere(log, request, replayed(log, request));
      request.observables.clear();
      check_everywhere(log, request, replayed(log, request));
      log.ops.insert(log.ops.end(), 90, Gate{.controls = {16}, .entries = {{unit.re, unit.re}}});
      REQUIRE(replayed(log, {}).starts_with("overflow"));
      check_everywhere(log, {}, replayed(log, {}));
    }
  }
}

TEST_CASE("branches that are replayed give the same results as those that are copied") {
  const Oplog log = random_oplog({.qubits = 6, .ops = 70, .dynamic = true}, 3);
  const Request request = full_request(log, 1, 300);
  const std::string expected = replayed(log, request);
  REQUIRE(expected.starts_with("digest"));
  for (const size_t max_copies : {0, 1, 2}) {
    CHECK(simulated(*open_cpu({}), log, request, {.max_copies = max_copies}) == expected);
  }
}

TEST_CASE("the fused multiply-add is never used where a product ties") {
  // A part of 2^(29 - zeros) ties with every entry that has that many trailing zeros.
  for (unsigned zeros = 0; zeros < 30; ++zeros) {
    for (const int64_t odd : {1, -1, 3, -3}) {
      for (const int64_t sign : {1, -1}) {
        const Fixed entry{odd * (int64_t{1} << zeros), 0}, unit{kOne, 0};
        Oplog log{plain_header(5)};
        log.ops = {Gate{.entries = {{sign * (kOne / 2 >> zeros), 0}}},
                   Gate{.targets = {4}, .entries = {unit, {}, unit, unit}},
                   Gate{.targets = {3}, .entries = {unit, entry, entry, unit}}, Gate{.entries = {entry}}};
        INFO(zeros, " trailing zeros");
        CHECK(simulated(*open_cpu({}), log, {}) == replayed(log, {}));
      }
    }
  }
}

TEST_CASE("the caller's rounding mode changes no bit") {
  Oplog log = random_oplog({.qubits = 12, .ops = 30}, 4);
  log.ops.insert(log.ops.end(), 2, Gate{.entries = {{759250125, 759250125}}});
  const std::string expected = replayed(log, {});
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    const std::string found = simulated(*open_cpu({}), log, {});
    std::fesetround(FE_TONEAREST);
    CHECK(found == expected);
  }
}

TEST_CASE("sums over a state of extreme parts are exact") {
  for (const uint32_t width : {32, 64}) {
    Oplog log{plain_header(11, width)};
    const int64_t one = log.header.one();
    for (Qubit qubit = 0; qubit < 11; ++qubit) {
      log.ops.emplace_back(Gate{.targets = {qubit}, .entries = {{one, 0}, {}, {one, 0}, {}}});
    }
    log.ops.emplace_back(
        Gate{.selectors = {7}, .entries = {{-2 * one, -2 * one}, {one - 1 + one, -2 * one}}});
    const Request request = full_request(log, 2, 50);
    check_everywhere(log, request, replayed(log, request));
  }
}

TEST_CASE("each instruction set answers the probe as the reference does") {
  for (const std::string& instruction_set : cpu_instruction_sets()) {
    const std::unique_ptr<Device> device = open_cpu({.instruction_set = instruction_set});
    for (const uint32_t width : {32, 64}) {
      for (const Routine routine : device->routines(width)) {
        const ProbeResult result =
            run_probe({routine, 7, 20'001}, std::bind_front(&Device::answer, device.get()));
        INFO(instruction_set, ", ", std::string(name_of(result.recipe.routine)));
        CHECK(result.answers_digest == run_probe(result.recipe, verifier::answer).answers_digest);
      }
    }
  }
}

TEST_CASE("a state that cannot fit is refused, with both sizes") {
  const Oplog log{plain_header(50)};
  CHECK_THROWS_WITH_AS(open_cpu({})->start(log), doctest::Contains("PiB, and "), Error);
}

TEST_CASE("a state is read in source order, with zeros for idle qubits") {
  Oplog log = random_oplog({.qubits = 3, .ops = 20}, 1);
  log.header.layout = {2, std::nullopt, 0, 1};
  Request request;
  for (int index = 0; index < 16; ++index) request.amplitudes.push_back(std::to_string(index));
  std::vector<Fixed> read;
  const auto read_all = [&](State& state) {
    read_in_source_order(state, log.header,
                         [&](auto piece) { read.insert(read.end(), piece.begin(), piece.end()); });
  };
  simulate(*open_cpu({}), log, {}, {.inspect = read_all});
  CHECK(read == verifier::replay(log, request, 1).amplitudes);
  CHECK(std::count(read.begin(), read.end(), Fixed{}) == 8);
}

}  // namespace
}  // namespace ketseal::testing
