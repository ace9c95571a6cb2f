#include <doctest/doctest.h>

#include <set>
#include <string>

#include "compiler/stim/gates.h"
#include "compiler/stim/stim.h"
#include "support/error.h"

// What the shots are is held against Stim in tests/python/test_stim.py.
namespace ketseal {
namespace {

using frames::Kind;
using std::string;

frames::Oplog compiled(const string& text) {
  return compile_stim({"c.stim", text});
}

string refusal(const string& text, ErrorKind kind) {
  try {
    compiled(text);
  } catch (const Error& error) {
    CHECK(error.kind == kind);
    return error.what();
  }
  return "accepted";
}

string repeated(const string& text, size_t times) {
  string result;
  for (size_t k = 0; k < times; ++k) result += text;
  return result;
}

void check_refusals(ErrorKind kind, const std::vector<std::pair<string, string>>& rows) {
  for (const auto& [text, message] : rows) {
    CHECK_EQ(refusal("M 0\n" + text, kind).substr(0, message.size() + 7), "c.stim:" + message);
  }
}

TEST_CASE("a fault has its position and says what was wrong") {
  check_refusals(
      ErrorKind::input,
      {{"  T 0", R"(2:3: found "T", expected one of Stim's instructions)"},
       {"H[é] q", R"(2:6: found "q", expected a target of H: a qubit such as 5)"},
       {"H[tag 0\r\n", "2:8: found the end of the line, expected the ']' that ends the tag"},
       {"H[\\", R"(2:3: found "\\", expected one of a tag's escapes)"},
       {"H(0.1) 0", "2:1: found 1 argument in parentheses right after H, expected 0"},
       {"M(0.1, 0.1) 0", "2:1: found 2 arguments in parentheses right after M, expected 0 or 1"},
       {"X_ERROR(1.5) 0", R"(2:9: found "1.5", expected a probability from 0 to 1)"},
       {"X_ERROR(inf) 0", R"(2:9: found "inf", expected a number)"},
       {"X_ERROR(0.1", "2:12: found the end of the line, expected ',' or ')'"},
       {"PAULI_CHANNEL_1(0.5, 0.5, 0.5) 0", "2:1: the probabilities of PAULI_CHANNEL_1 sum to 1.5"},
       {"CX 0 1 2", "2:8: found an odd number of targets, but CX takes them in pairs"},
       {"CNOT 0 1 2 2", "2:12: found the same target twice in one pair of CX"},
       {"CX 0 rec[-1]", R"(2:6: found "rec[-1]", expected a qubit: CX changes its second target)"},
       {"R !0", "2:3: found '!', but R cannot invert this target"},
       {"MPP X0 X1*Z1", "2:8: this product is not Hermitian"},
       {"MPP X0*", "2:8: found the end of the line, expected a target of MPP: a Pauli such as X5"},
       {"MPAD 2", R"(2:6: found "2", expected 0 or 1)"},
       {"TICK 0", R"(2:6: found "0", expected the end of the line: TICK takes no targets)"},
       {"DETECTOR rec[-2]", "2:10: found rec[-2], but only 1 measurement comes before it"},
       {"REPEAT 9 {\nM 0\nDETECTOR rec[-3]\n}",
        "4:10: found rec[-3], but only 2 measurements come before it"},
       {"REPEAT 9 {\nM 0\n}\nDETECTOR rec[-10] rec[-11]", "5:19: found rec[-11], but only 10"},
       {"REPEAT 0 {\n}", R"(2:8: found "0", expected at least 1 repeat)"},
       {"REPEAT 2 {\nREPEAT 2 {\n}", "2:1: found no '}' to end this REPEAT block"},
       {"}", "2:1: found '}', but no REPEAT block is open"}});
  CHECK(refusal("# A\rM 0\r", ErrorKind::input) ==
        "c.stim:1:4: found lines that end in CR alone, expected LF or CRLF");
}

TEST_CASE("a circuit past a limit is refused by its name") {
  check_refusals(
      ErrorKind::limit,
      {{"H 16777216", "2:3: found a qubit's number above the limit of 16777215"},
       {"REPEAT 99999999999999999999 {", "2:8: found a number of repeats above the limit"},
       {"OBSERVABLE_INCLUDE(1e30)", "2:1: the circuit passes the limit of 1048576 observables"},
       {"DETECTOR(" + repeated("1,", 255) + "1)", "2:520: more than the limit of 255 arguments"},
       {repeated("REPEAT 1 {\n", 100'000), "258:1: the circuit passes the limit of 256 nested blocks"},
       {"REPEAT 4000000000 {\nREPEAT 4000000000 {\nH 0\n}\n}", ""}});
}

TEST_CASE("no name stands twice in the table") {
  std::set<std::string_view> names;
  for (const stim::Gate& gate : stim::all_gates()) {
    CHECK(names.insert(gate.name).second);
    for (std::string_view list = gate.aliases; !list.empty();)
      CHECK(names.insert(stim::take_word(list)).second);
  }
  CHECK(names.size() == 93);
}

TEST_CASE("qubits' numbers, notes and repeats cost nothing") {
  const frames::Oplog log = compiled(
      "QUBIT_COORDS(1, 2) 5\nI 7\nX_ERROR(0) 8\nREPEAT 1000000000 {\n H[tag] 16777215\n TICK\n H 9\n"
      " REPEAT 9223372036854775807 {\n SHIFT_COORDS(1)\n}\n}");
  CHECK(log.qubits == 2);
  CHECK(log.ops ==
        std::vector<frames::Op>{{Kind::repeat, {}, 1'000'000'000}, {Kind::h, {0, 1}}, {Kind::end}});
}

TEST_CASE("a layer of gates stays a few ops, and equal noise is one channel") {
  const frames::Oplog log = compiled("X_ERROR(1e-12) 0\nMRX(0.25) 0 !1 2\nX_ERROR(1e-12) 1");
  CHECK(log.ops == std::vector<frames::Op>{{Kind::noise, {0}, 0},
                                           {Kind::h, {0, 1, 2}},
                                           {Kind::measure, {0, 1, 2}},
                                           {Kind::invert, {2}},
                                           {Kind::noise, {3, 2, 1}, 1},
                                           {Kind::reset, {0, 1, 2}},
                                           {Kind::h, {0, 1, 2}},
                                           {Kind::noise, {1}, 0}});
  CHECK(log.channels ==
        std::vector<frames::Channel>{{1, false, {{1, 9'223'372}}}, {0, true, {{1, uint64_t{1} << 61}}}});
}

TEST_CASE("a line too long for one op takes several") {
  const frames::Oplog log = compiled("X_ERROR(0.5)" + repeated(" 0", frames::kMaxOpTargets + 3));
  REQUIRE(log.ops.size() == 2);
  CHECK(log.ops[1].targets.size() == 3);
}

}  // namespace
}  // namespace ketseal
