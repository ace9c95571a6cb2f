#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "certs/run_statement.h"
#include "certs/sha256.h"
#include "oplog/draws.h"
#include "oplog/random_oplog.h"
#include "tests/common/scratch.h"
#include "verifier/replay.h"

using namespace ketseal;
using test::failure_of;
using verifier::replay;

namespace {

constexpr int64_t kOne = int64_t{1} << 30;
constexpr int64_t kHalf = kOne / 2;

Gate scale(int64_t re, int64_t im = 0) {
  return {.entries = {{re, im}}};
}

// Takes a qubit that is 0 to these two amplitudes.
Gate prepare(Qubit qubit, Fixed zero, Fixed one) {
  return {.targets = {qubit}, .entries = {zero, {}, one, {}}};
}

Gate flip(Qubit qubit, std::vector<Qubit> controls = {}) {
  return {.targets = {qubit}, .controls = std::move(controls), .entries = {{}, {kOne}, {kOne}, {}}};
}

Header with_register(uint32_t qubits, uint32_t bits) {
  Header header = plain_header(qubits);
  header.registers = {{"c", bits}};
  return header;
}

std::vector<Fixed> final_state(const Oplog& log) {
  Request request;
  for (unsigned index = 0; index < 1U << log.header.layout.size(); ++index)
    request.amplitudes.push_back(std::to_string(index));
  return replay(log, request, 1).amplitudes;
}

// With two equal weights, the outcome is the draw's highest bit.
bool fair_outcome(uint64_t seed, uint64_t shot, uint32_t number, Purpose purpose) {
  return draw(seed, shot, number, purpose) >> 127 != 0;
}

}  // namespace

TEST_CASE("each product is rounded by itself, with ties going up") {
  const auto times = [](uint32_t width, Fixed a, Fixed m) {
    return final_state({plain_header(0, width), {scale(a.re, a.im), scale(m.re, m.im)}}).front();
  };
  for (const uint32_t width : {32U, 64U}) {
    const int64_t half = int64_t{1} << (width - 3);
    CHECK(times(width, {3, -3}, {half, 0}) == Fixed{2, -1});
    CHECK(times(width, {1, -1}, {half - 1, 0}) == Fixed{0, 0});
    CHECK(times(width, {1, -1}, {half + 1, 0}) == Fixed{1, -1});
    // The exact product is i, but its four halves are rounded before they are added.
    CHECK(times(width, {1, 1}, {half, half}) == Fixed{0, 2});
    CHECK(times(width, {0, 1}, {0, half}) == Fixed{-1, 0});
  }
}

TEST_CASE("the probe's routines give hand-computed answers") {
  const std::vector<Operands> cases = {{INT32_MIN, INT32_MIN}, {-3, kHalf}};
  CHECK(verifier::answer(Routine::mul_wide, cases) == std::vector<Int128>{Int128{1} << 62, -3 * kHalf});
  CHECK(verifier::answer(Routine::fx64, cases) == std::vector<Int128>{Int128{1} << 32, -1});
  const std::vector<Operands> wide = {{INT64_MIN, INT64_MIN}, {3, int64_t{1} << 61}};
  CHECK(verifier::answer(Routine::fx128, wide) == std::vector<Int128>{Int128{1} << 64, 2});
}

TEST_CASE("targets, controls, selectors and the layout number their bits as specified") {
  Gate pair = {.targets = {2, 0}, .entries = std::vector<Fixed>(16)};
  for (size_t row = 0; row < 4; ++row) pair.entries[4 * row].re = 10 * static_cast<int64_t>(row + 1);
  const Gate chosen = {.selectors = {2, 0}, .entries = {{kOne}, {-kOne}, {0, kOne}, {kHalf}}};
  Oplog log = {plain_header(3), {pair, chosen, flip(1, {0, 2})}};
  CHECK(final_state(log) == std::vector<Fixed>{{10}, {0, 30}, {}, {}, {-20}, {}, {}, {20}});

  log = {plain_header(1), {prepare(0, {5}, {7})}};
  log.header.layout = {std::nullopt, 0};
  CHECK(final_state(log) == std::vector<Fixed>{{5}, {}, {7}, {}});
}

TEST_CASE("only a row's sum can overflow, and the lowest op is named") {
  const Gate cancel = {.targets = {0}, .entries = {{INT32_MIN}, {INT32_MAX}, {}, {}}};
  CHECK(final_state({plain_header(1), {prepare(0, {INT32_MIN}, {INT32_MIN}), cancel}}).front() ==
        Fixed{2, 0});
  const auto failure = [](const Oplog& log) { return failure_of([&] { replay(log, {}, 2); }); };
  CHECK(failure({plain_header(1), {scale(INT32_MIN), scale(-kOne), scale(-kOne)}})
            .starts_with("overflow: op 1:"));
  CHECK(failure({plain_header(1, 64), {scale(INT64_MIN), scale(0, -(int64_t{1} << 62))}})
            .starts_with("overflow: op 1:"));
  CHECK(failure({plain_header(16), {prepare(15, {}, {INT32_MAX}), scale(kOne), scale(kOne + 1)}})
            .starts_with("overflow: op 2:"));
}

TEST_CASE("the digest is a tree over 64 KiB leaves") {
  std::vector<std::byte> zeros(65536), first = zeros;
  first[3] = std::byte{0x40};
  const std::vector leaves = {leaf_digest(zeros), leaf_digest(first)};
  CHECK(replay({plain_header(14), {flip(13)}}, {}, 2).state_digest == to_hex(tree_root(leaves)));
  CHECK(replay({plain_header(0)}, {}, 2).state_digest == to_hex(leaf_digest(std::span(first).first(8))));
}

TEST_CASE("weights, likely outcomes and term sums are exact") {
  // The amplitudes are 3, 4i, 3 and 4i.
  const Oplog log = {plain_header(2), {prepare(0, {3}, {0, 4}), prepare(1, {kOne}, {kOne})}};
  const Request request = {.likely = 3,
                           .observables = {parse_observable("Z0 + X0 + Y0 + X1 + Y0*Y1 + Y0*X1 + 2", "")}};
  const Results results = replay(log, request, 1);
  CHECK(results.weight == 50);
  CHECK(results.expectations.at(0).term_sums == std::vector<Wide>{-14, 0, 48, 50, 0, 48, 50});
  std::string likely;
  for (const auto& [key, weight] : results.likely) likely += key + ":" + to_decimal(weight) + " ";
  CHECK(likely == "01:16 11:16 00:9 ");

  Oplog marginal = {with_register(2, 3), {log.ops[0], log.ops[1], Set{{0, 1}, {int64_t{1}}}}};
  marginal.header.readout = {{0, 2}};
  const Results of_one_qubit = replay(marginal, {.likely = 8}, 1);
  REQUIRE(of_one_qubit.likely.size() == 2);
  CHECK(of_one_qubit.likely[0].key == "101");
  CHECK(of_one_qubit.likely[0].weight == 32);

  const Oplog heaviest = {plain_header(1, 64), {prepare(0, {INT64_MIN, INT64_MIN}, {INT64_MIN, INT64_MIN})}};
  CHECK(replay(heaviest, {}, 1).weight == Wide(1, 0));
}

TEST_CASE("a shot is the first index whose running weight exceeds its threshold") {
  const Oplog log = {plain_header(16), {prepare(15, {1}, {1}), flip(9, {15}), flip(0)}};
  const Results results = replay(log, {.seed = 9, .shots = 40000, .memory = true}, 2);
  std::vector<uint64_t> expected;
  for (uint64_t shot = 0; shot < 40000; ++shot)
    expected.push_back(fair_outcome(9, shot, 0, Purpose::readout) ? 0x8201 : 1);
  CHECK(results.memory.data == expected);
  CHECK(results.counts.outcomes.data == std::vector<uint64_t>{1, 0x8201});
}

TEST_CASE("a collapse shifts the kept half, and a reset moves it to 0") {
  Oplog log = {with_register(1, 1), {prepare(0, {}, {3, -4}), Measure{0, 0}}};
  CHECK(final_state(log) == std::vector<Fixed>{{}, {3 << 27, -(4 << 27)}});
  log.ops[1] = Reset{0};
  CHECK(final_state(log) == std::vector<Fixed>{{3 << 27, -(4 << 27)}, {}});
  log.ops[0] = scale(0);
  CHECK(failure_of([&] { final_state(log); }) == failure_of([] { throw no_weight_error(); }));
}

TEST_CASE("every shot of a dynamic op-log follows its own draws") {
  Oplog log = {with_register(1, 3)};
  for (uint32_t k = 0; k < 3; ++k)
    log.ops.insert(log.ops.end(), {Reset{0}, prepare(0, {kHalf}, {kHalf}), Measure{0, k}});
  const Request request = {
      .seed = 5, .shots = 300, .memory = true, .observables = {parse_observable("Z0", "")}};
  std::vector<uint64_t> expected(request.shots);
  Int128 sum = 0;
  for (uint64_t shot = 0; shot < request.shots; ++shot) {
    for (uint32_t k = 0; k < 3; ++k)
      expected[shot] |= (fair_outcome(5, shot, 2 * k + 1, Purpose::collapse) ? 1U : 0U) << k;
    sum += expected[shot] >= 4 ? -1 : 1;
  }
  for (const unsigned threads : {1U, 5U}) {
    const Results results = replay(log, request, threads);
    CHECK(results.memory.data == expected);
    CHECK(results.expectations.at(0).sum == sum * (Int128{1} << 47));
    CHECK(results.expectations.at(0).sum_of_squares == Int128{300} << 94);
  }
}

TEST_CASE("the fault is that of the lowest failing shot") {
  // Outcome 1 at first fails at op 3, and outcome 1 only at the second measurement fails at op 8.
  const Gate fair = prepare(0, {kHalf}, {kHalf});
  const Set divide = {{0, 1}, {int64_t{1}, int64_t{0}, Operator::div}};
  const If on_one = {{BitRange{0, 1}}};
  const Oplog log = {
      with_register(1, 1),
      {fair, Measure{0, 0}, on_one, divide, End{}, fair, Measure{0, 0}, on_one, divide, End{}}};
  for (uint64_t seed = 0; seed < 40; ++seed) {
    uint64_t shot = 0;
    while (!fair_outcome(seed, shot, 0, Purpose::collapse) && !fair_outcome(seed, shot, 1, Purpose::collapse))
      ++shot;
    const std::string op = fair_outcome(seed, shot, 0, Purpose::collapse) ? "3" : "8";
    CHECK(failure_of([&] { replay(log, {.seed = seed, .shots = 64}, 1 + seed % 2); }) ==
          "input: op " + op + ": division by zero");
  }
}

TEST_CASE("threads change nothing") {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const Oplog log = random_oplog(
        {.qubits = 16, .width = seed < 2 ? 32U : 64U, .ops = 12, .dynamic = seed % 2 == 1}, seed);
    const Request request = {
        .seed = seed, .shots = 3, .memory = true, .observables = {parse_observable("Y15*Z1", "")}};
    const auto record = [&](unsigned threads) {
      return record_results(log, request, replay(log, request, threads));
    };
    CHECK(first_difference(record(1), record(3)).value_or("") == "");
  }
}

TEST_CASE("too much memory or work is refused") {
  CHECK(failure_of([] {
          replay({plain_header(56)}, {}, 1);
        }).starts_with("memory: a state of 56 qubits needs 512 PiB"));
  const Oplog log = {plain_header(12), std::vector<Op>(9, flip(0))};
  CHECK(failure_of([&] { replay(log, {}, 1, 10 << 12); }) == "no error");
  CHECK(failure_of([&] {
          replay(log, {}, 1, (10 << 12) - 1);
        }).starts_with("limit: the replay needs more work"));
}

TEST_CASE("the limit on work ends a loop that touches no qubit") {
  Expression long_sum = {int64_t{1}};
  for (int term = 0; term < 1000; ++term) long_sum.insert(long_sum.end(), {int64_t{1}, Operator::add});
  Oplog log = {plain_header(1), {Loop{1U << 24}, Set{{0, 1}, long_sum}, End{}}};
  log.header.scratch_bits = 1;
  CHECK(failure_of([&] {
          replay(log, {}, 1, uint64_t{1} << 30);
        }).starts_with("limit: the replay needs more work"));
}
