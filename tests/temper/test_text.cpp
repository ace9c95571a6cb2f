#include <doctest/doctest.h>

#include <sstream>

#include "compiler/temper/compiler.h"
#include "oplog/temper/random_oplog.h"
#include "oplog/temper/text.h"
#include "verifier/temper/thresholds.h"

namespace ketseal::temper {
namespace {

std::string text_of(const Oplog& log) {
  std::string text;
  write_oplog(log, [&](std::string_view bytes) { text += bytes; });
  return text;
}

Oplog read(const std::string& text) {
  std::istringstream stream(text);
  return read_oplog(stream, "in");
}

template <class Action>
void check_refused(Action action, const std::string& part) {
  std::string message = "no error";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(part) != std::string::npos, message, " lacks ", part);
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

struct Change {
  std::string old, with, fault;
};

// A 4 by 4 ferromagnet, whose first lines are "0 1 1" and "0 4 1".
std::string bonds() {
  std::string text;
  for (int site = 0; site < 16; ++site) {
    for (const int next : {site / 4 * 4 + (site + 1) % 4, (site + 4) % 16}) {
      text += std::to_string(site) + " " + std::to_string(next) + " 1\n";
    }
  }
  return text;
}

Oplog compiled(const std::string& couplings) {
  return compile({.lattice = {{4, 4}},
                  .couplings = Source{"in", couplings},
                  .field = {1, 2},
                  .betas = {0.5, 1},
                  .sweeps = 10});
}

TEST_CASE("an op-log reads back as it was written") {
  for (uint64_t seed = 0; seed < 16; ++seed)
    CHECK(text_of(read(text_of(random_oplog(seed)))) == text_of(random_oplog(seed)));
}

TEST_CASE("a faulty op-log is refused at its place") {
  const std::string text = text_of(compiled(bonds()));
  for (const Change& change :
       std::vector<Change>{{"\"temper\"", "\"frames\"", "in:1:36: expected \"temper\""},
                           {"[4,4]", "[4,5]", "the side 5 is odd"},
                           {"[4,4]", "[4294967294,4294967294]", "limit of 2097152 sites"},
                           {"[1,2]", "[1,0]", "must be positive"},
                           {"[1,2]", "[2147483647,1]", "limit of 2147483647 units"},
                           {"\"warmup\":5", "\"warmup\":10", "leaves none"},
                           {"\"period\":5", "\"period\":0", "period must be from 1"},
                           {"\"period\"", "\"disorder_seed\":\"1\",\"period\"",
                            "in:2:1: an op-log has couplings or a disorder seed"},
                           {"++++", "+++", "in:2:28: expected 16 signs"},
                           {"++++", "++0+", "expected 16 signs"},
                           {"\"0.5\"", "\"nan\"", "in:3:28: expected a decimal"},
                           {"\"flips\":[[", "\"flips\":[[1,", "a list of 5 thresholds"},
                           {"\"exchange\":[", "\"exchange\":[4294967296,", "4294967295"},
                           {"\"temperature\"", "\"gate\"", "expected \"couplings\" or \"temperature\""}}) {
    check_refused([&] { read(replaced(text, change.old, change.with)); }, change.fault);
  }
  check_refused([&] { read(text.substr(0, text.find('\n'))); }, "in:2:1: expected a temperature");
}

TEST_CASE("thresholds are Boltzmann factors") {
  const Oplog log = compiled(bonds());
  const uint32_t free = 3758096384;
  CHECK(log.temperatures[0].flips[0] == std::vector<uint32_t>{41748680, 308483337, 2279400679, free, free});
  CHECK(log.temperatures[0].flips[1] == std::vector<uint32_t>{113484677, 838544648, free, free, free});
  CHECK(log.temperatures[0].exchange ==
        std::vector<uint32_t>{3344923893, 2605029347, 1580030169, 581260615, 78665070, 1440801, 483});
  CHECK(log.temperatures[1].exchange.empty());
}

TEST_CASE("the verifier accepts the compiler's thresholds at every extreme") {
  const std::vector<double> betas = {0, 1e-300, 1e-12, 1e-6, 0.1,         0.1000001,         1.0 / 3,
                                     1, 2.7,    5.6,   40,   999.9999999, 999.9999999999999, 1000};
  for (const Field field : {Field{0, 1}, Field{-2, 1}, Field{1, 3}, Field{33'000'000, 1},
                            Field{-1, 11'000'000}, Field{4'000'001, 2'000'000}}) {
    for (const Lattice& lattice : {Lattice{{4, 4}}, Lattice{{4, 4, 4}}}) {
      const Oplog log = compile({.lattice = lattice, .field = field, .betas = betas, .sweeps = 1});
      CHECK(verifier::threshold_fault(log).value_or("none") == "none");
    }
  }
}

TEST_CASE("the verifier refuses thresholds that are not those of the betas and the field") {
  const std::string text = text_of(compiled(bonds()));
  for (const Change& change : std::vector<Change>{
           {"\"0.5\"", "\"0.5000001\"", "beta 0.5000001 has 41748680 as flips/0/0"},
           {"[1,2]", "[-1,2]", "has 41748680 as flips/0/0, but with its field that beta gives 113484677"},
           {"838544648", "838544649", "flips/1/1"},
           {"3758096384]]", "3758096383]]", "flips/1/4"},
           {"2605029347", "2605029346", "as exchange/1, but the step to beta 1 gives 2605029347"},
           {",483]", "]", "has 0 as exchange/6"},
           {",483]", ",483,0,1]", "has 1 as exchange/8"}}) {
    const std::string fault =
        verifier::threshold_fault(read(replaced(text, change.old, change.with))).value_or("none");
    CHECK_MESSAGE(fault.find(change.fault) != std::string::npos, fault);
  }
  Oplog falling = read(text);
  std::swap(falling.temperatures[0], falling.temperatures[1]);
  CHECK(verifier::threshold_fault(falling) == "the op-log's betas must not fall, but 0.5 follows 1");
}

TEST_CASE("couplings are read as people save them") {
  const std::string text =
      replaced(replaced(bonds(), "0 1 1\n", "\xef\xbb\xbf# i j J\r\n\r\n 1\t0.0e+00  -1.0 # é\r\n"),
               "15 3 1\n", "3 +15 -1");
  CHECK(compiled(text).couplings == std::vector<std::string>{"-+++++++++++++++", "+++++++++++++++-"});
  CHECK(compiled(replaced(bonds(), "0 1 1\n0 4 1\n", "0,1,-1\n,,\n0; 4; -1;\n")).couplings ==
        std::vector<std::string>(2, "-+++++++++++++++"));
}

TEST_CASE("faulty couplings are refused with their line and cause") {
  for (const Change& change : std::vector<Change>{
           {"0 4 1", "0 5 1", "in:2:1: sites 0 and 5 are not neighbours on the 4x4 lattice"},
           {"0 4 1", "3 4 1", "sites 3 and 4 are not neighbours"},
           {"0 4 1", "4 4 1", "sites 4 and 4 are not neighbours"},
           {"0 4 1", "1 0 -1", "in:2:1: the bond between sites 1 and 0 is repeated from line 1"},
           {"0 4 1", "", "in:33:1: the bond between sites 0 and 4 is missing: the file has 31 of"},
           {"0 4 1", "0 16 1", "in:2:3: expected a site from 0 to 15, found \"16\""},
           {"0 4 1", "nan 4 1", "in:2:1: expected a site"},
           {"0 4 1", "0.5 4 1", "in:2:1: expected a site"},
           {"0 4 1", "0 4 0.5", "in:2:5: expected a coupling of 1 or -1, found \"0.5\""},
           {"0 4 1", "0 4", "in:2:4: expected a coupling of 1 or -1, found the end of the line"},
           {"0 4 1", "\r\n\r0 4 2", "in:4:5: expected a coupling"},
           {"0 4 1", "0;4;1,5", "in:2:7: expected the end of the line, found \"5\""},
           {"0 4 1", "0 4 1 1", "in:2:7: expected the end of the line"}}) {
    check_refused([&] { compiled(replaced(bonds(), change.old, change.with)); }, change.fault);
  }
}

TEST_CASE("lattices, fields and betas are read from text") {
  CHECK(parse_lattice("4x6x8").sides == std::vector<uint32_t>{4, 6, 8});
  CHECK(parse_betas("0.1:0.4:4") == std::vector{0.1, 0.2, 0.3, 0.4});
  CHECK(parse_betas("0, .5,2e0") == std::vector{0.0, 0.5, 2.0});
  for (const char* text : {"-0.35", "-14/40", "-35e-2"}) {
    CHECK(std::pair(parse_field(text).numerator, parse_field(text).denominator) == std::pair(-7, 20));
  }
  check_refused([] { parse_lattice("2x4"); }, "below 4");
  check_refused([] { parse_lattice("4"); }, "2 or 3 sides");
  check_refused([] { parse_lattice("4x"); }, "expected sides");
  check_refused([] { parse_betas("1,0.5"); }, "0.5 follows 1");
  check_refused([] { parse_betas("-1"); }, "from 0 to the limit");
  check_refused([] { parse_betas("0:1:257"); }, "a count from 2 to 256");
  for (const char* text : {"1/0", "inf", "nan", "0.1234567891", ""})
    check_refused([&] { parse_field(text); }, "expected a decimal");
}

}  // namespace
}  // namespace ketseal::temper
