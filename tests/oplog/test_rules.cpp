#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "oplog/bound.h"
#include "oplog/draws.h"
#include "oplog/flow.h"
#include "oplog/job.h"
#include "support/error.h"

namespace ketseal {
namespace {

constexpr int64_t kOne = int64_t{1} << 30;

Uint128 block_of(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
  return Uint128{first} | Uint128{second} << 32 | Uint128{third} << 64 | Uint128{fourth} << 96;
}

TEST_CASE("draws are the known answers that Philox4x32-10's authors published") {
  CHECK((draw(0, 0, 0, Purpose{0}) == block_of(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8)));
  CHECK((draw(UINT64_MAX, UINT64_MAX, UINT32_MAX, Purpose{UINT32_MAX}) ==
         block_of(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd)));
  CHECK((draw(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x13198a2e, Purpose{0x03707344}) ==
         block_of(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1)));
}

TEST_CASE("a threshold is below the weight, however wide that is") {
  const Uint128 highest = ~Uint128{0};
  CHECK(threshold(highest, 10) == 9);
  CHECK(threshold(Uint128{1} << 127, 11) == 5);
  CHECK(threshold(highest, Wide(0, highest)) == Wide(0, highest - 1));
  CHECK(threshold(Uint128{1} << 127, Wide(3, 2)) == Wide(1, (Uint128{1} << 127) + 1));
}

TEST_CASE("collapse shifts as far as the weight stays at most 1") {
  CHECK(collapse_shift(1, 32) == 30);
  CHECK(collapse_shift(Int128{1} << 58, 32) == 1);
  CHECK(collapse_shift((Int128{1} << 58) + 1, 32) == 0);
  CHECK(collapse_shift(Int128{1} << 70, 32) == 0);
  CHECK(collapse_shift(3, 64) == 61);
}

TEST_CASE("operators wrap, truncate and never trap") {
  const int64_t lowest = std::numeric_limits<int64_t>::min();
  CHECK(apply_operator(Operator::div, lowest, -1) == lowest);
  CHECK(apply_operator(Operator::rem, lowest, -1) == 0);
  CHECK(apply_operator(Operator::div, -7, 2) == -3);
  CHECK(apply_operator(Operator::rem, -7, 2) == -1);
  CHECK(apply_operator(Operator::shr, -8, 200) == -1);
  CHECK(apply_operator(Operator::shru, -8, 64) == 0);
  CHECK(apply_operator(Operator::ltu, -1, 1) == 0);
  CHECK_FALSE(apply_operator(Operator::remu, 1, 0));
  std::vector<uint64_t> words(2);
  write_bits(words, {60, 8}, 0x1a5);
  CHECK(words == std::vector<uint64_t>{uint64_t{5} << 60, 0xa});
  CHECK(evaluate({BitRange{60, 8}, int64_t{5}, Operator::sub}, words) == 0xa0);
}

TEST_CASE("a loop runs until its break, and faults past its limit") {
  const BitRange counter{0, 8};
  const auto counting = [&](uint32_t limit) {
    return Oplog{{.scratch_bits = 8},
                 {Loop{limit}, Loop{1}, Set{counter, {counter, int64_t{1}, Operator::add}},
                  If{{counter, int64_t{5}, Operator::eq}}, Break{2}, Else{}, Break{1}, End{}, End{}, End{}}};
  };
  const auto run = [](const Oplog& log) {
    const Flow flow(log);
    Cursor cursor = flow.start();
    flow.advance(cursor);
    return cursor;
  };
  CHECK(run(counting(5)).bits[0] == 5);
  CHECK(run(counting(5)).trips.empty());
  CHECK_THROWS_WITH_AS(run(counting(4)), doctest::Contains("op 0: a shot did not leave"), Error);
}

TEST_CASE("the rounding bound counts rounded products on amplitudes that can be non-zero") {
  const Fixed root{759250125, 0}, unit{kOne, 0};
  const Gate hadamard{.targets = {0}, .entries = {root, root, root, {-root.re, 0}}};
  const Gate flip{.targets = {0}, .entries = {{}, unit, unit, {}}};
  CHECK(rounding_bound({plain_header(20), {flip}}) == 0);
  CHECK(rounding_bound({plain_header(20), {hadamard}}) * kOne == doctest::Approx(2));
  CHECK(rounding_bound({plain_header(20), {hadamard, Gate{.entries = {{-2 * kOne, 0}}}}}) * kOne ==
        doctest::Approx(4));
  const double once = rounding_bound({plain_header(1), {hadamard, Reset{}}});
  CHECK(once * kOne > 8);
  const Oplog looped{plain_header(1),
                     {Loop{100}, If{{int64_t{1}}}, hadamard, Else{}, hadamard, End{}, End{}}};
  CHECK(rounding_bound(looped) / once == doctest::Approx(100).epsilon(0.001));
  CHECK(rounding_bound({plain_header(1), {Gate{.entries = {{kOne / 4, 0}}}, Reset{}}}) == 1);
}

TEST_CASE("keys have the last register leftmost, or else every source qubit") {
  const auto key = [](const Header& header, uint64_t bits, uint64_t index) {
    const Readout readout(header);
    Outcomes outcome = readout.allocate(1);
    readout.write(outcome[0], {&bits, 1}, index);
    std::string text;
    readout.append_key(text, outcome[0]);
    return text;
  };
  Header header{.qubits = 2, .layout = {1, std::nullopt, 0}};
  CHECK(key(header, 0, 0b01) == "100");
  header.registers = {{"a", 2}, {"b", 1}};
  header.scratch_bits = 1;
  header.readout = {{0, 0}, {1, 2}};
  CHECK(key(header, 0b1011, 0b10) == "1 10");
}

TEST_CASE("a source index may pass 64 bits") {
  Header header{.qubits = 1, .layout = std::vector<std::optional<Qubit>>(71)};
  header.layout[70] = 0;
  CHECK(oplog_index(header, "1180591620717411303424") == 1);
  CHECK_FALSE(oplog_index(header, "1180591620717411303425"));
  CHECK_THROWS_WITH(oplog_index(header, "2361183241434822606848"), doctest::Contains("below 2^71"));
  CHECK_THROWS_WITH(oplog_index(header, "-1"), doctest::Contains("in decimal"));
}

TEST_CASE("observables read as people write them") {
  const auto canonical = [](std::string_view text) { return to_text(parse_observable(text, "sum")); };
  CHECK(canonical("0.5*Z0*Z1 - X2") == "0.5*Z0*Z1 - X2");
  CHECK(canonical("\xEF\xBB\xBF# energy\r\n-1e-3 Z0 Z1\r\n+ -2*X0Y5 # last\r\n+ 3*I") ==
        "-0.001*Z0*Z1 - 2*X0*Y5 + 3");
  CHECK_THROWS_WITH(canonical("Z0\nZ1"), "sum:2:1: found 'Z1', expected '+' or '-' between terms");
  CHECK_THROWS_WITH(canonical("Z0*X0"),
                    doctest::Contains("sum:1:4: found 'X0', expected each qubit at most once"));
  for (const char* bad : {"", "ZZ", "Z0 +", "1e999*Z0", "nan", "Z99999999999", "0.5j*Z0"}) {
    CHECK_THROWS_AS(canonical(bad), Error);
  }
}

TEST_CASE("a mean over shots has the sample's standard error") {
  const Observable observable = parse_observable("3*Z0", "sum");
  Expectation expectation;
  add_shots(expectation, observable, std::vector<Wide>{7}, 7, 3);
  add_shots(expectation, observable, std::vector<Wide>{-2}, 2, 1);
  const Estimate estimate = dynamic_estimate(observable, expectation, 4, 0.01);
  CHECK(estimate.value == 1.5);
  CHECK(estimate.standard_error == 1.5);
  CHECK(estimate.bound == doctest::Approx(0.06));
}

}  // namespace
}  // namespace ketseal
