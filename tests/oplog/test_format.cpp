#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "oplog/limits.h"
#include "oplog/random_oplog.h"
#include "oplog/reader.h"
#include "oplog/writer.h"
#include "tests/common/scratch.h"

using namespace ketseal;
using test::failure_of;

namespace {

Oplog parsed(const std::string& text) {
  std::istringstream stream(text);
  return read_oplog(stream, "f");
}

std::string written(const Oplog& log) {
  std::string text;
  write_oplog(log, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string header_with(const std::string& fields) {
  return R"({"format":"ketseal/oplog/1",)" + fields + "}\n";
}

std::string repeated(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

const char* const kEveryField =
    R"({"format":"ketseal/oplog/1","qubits":3,"width":64,"layout":[2,null,0,1],)"
    R"("registers":[{"name":"θ \"\n","bits":2}],"scratch_bits":3,"readout":[{"qubit":2,"bit":1}]}
{"op":"gate","targets":[],"controls":[2],"selectors":[1],"matrices":[["-9223372036854775808","1"],["2","3"]]}
{"op":"loop","limit":7}
{"op":"loop","limit":1}
{"op":"measure","qubit":1,"bit":4}
{"op":"if","test":[[4,1],"-5","ltu"]}
{"op":"break","loops":2}
{"op":"else"}
{"op":"reset","qubit":2}
{"op":"end"}
{"op":"break"}
{"op":"end"}
{"op":"set","bits":[1,3],"value":["9223372036854775807"]}
{"op":"end"}
)";

}  // namespace

TEST_CASE("every field is read to its place and written back") {
  const Oplog log = parsed(kEveryField);
  CHECK(log.header.layout == std::vector<std::optional<Qubit>>{2, std::nullopt, 0, 1});
  CHECK(log.header.registers.at(0).name == "θ \"\n");
  CHECK(log.header.bits() == 5);
  CHECK(log.header.readout.at(0).qubit == 2);
  const auto& gate = std::get<Gate>(log.ops.at(0));
  CHECK(gate.controls == std::vector<Qubit>{2});
  CHECK(gate.entries == std::vector<Fixed>{{INT64_MIN, 1}, {2, 3}});
  CHECK(std::get<Measure>(log.ops.at(3)).bit == 4);
  CHECK(std::get<If>(log.ops.at(4)).test == Expression{BitRange{4, 1}, int64_t{-5}, Operator::ltu});
  CHECK(std::get<Break>(log.ops.at(5)).loops == 2);
  CHECK(std::get<Set>(log.ops.at(11)).bits == BitRange{1, 3});
  CHECK(written(log) == kEveryField);
}

TEST_CASE("the canonical bytes do not depend on how a file was saved") {
  const std::string saved =
      "\xEF\xBB\xBF\r\n"
      R"({ "qubits": 1, "format": "ketseal/oplog/1", "kind": "statevector", "width": 32, "layout": [0], "registers": [] })"
      "\r\n \t\r\n\n"
      R"({"matrices": [[-2147483648, 2147483647]], "controls": [], "targets": [], "op": "g\u0061te"})";
  CHECK(written(parsed(saved)) == header_with(R"("qubits":1)") +
                                      R"({"op":"gate","targets":[],"matrices":[[-2147483648,2147483647]]})"
                                      "\n");
}

TEST_CASE("what is written reads back the same") {
  setenv("RC_PARAMS", "seed=1", 0);  // Unless the caller chose another.
  CHECK(rc::check([](uint64_t seed, bool wide, bool wild, bool dynamic) {
    const RandomOplogShape shape = {*rc::gen::inRange(1U, 13U), wide ? 64U : 32U, *rc::gen::inRange(0U, 20U),
                                    wild, dynamic};
    const Oplog log = random_oplog(shape, seed);
    validate(log);
    const std::string text = written(log);
    const Oplog back = parsed(text);
    RC_ASSERT(written(back) == text);
    RC_ASSERT(back.ops.size() == log.ops.size());
    for (size_t k = 0; k < log.ops.size(); ++k) {
      if (const auto* gate = std::get_if<Gate>(&log.ops[k]))
        RC_ASSERT(std::get<Gate>(back.ops[k]).entries == gate->entries);
    }
  }));
}

TEST_CASE("a bad header is refused at its position") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("qubits":57)", "limit: f:1:38: 57 qubits are past the limit of 56"},
      {R"("qubits":4000000000)", "limit: f:1:38: 4000000000 qubits are past the limit of 56"},
      {R"("qubits":-1)", "input: f:1:38: expected an integer from 0 to 4294967295, found -1"},
      {R"("width":64)", "input: f:1:1: the field \"qubits\" is missing"},
      {R"("qubits":1,"width":16)", "input: f:1:48: found width 16, expected 32 or 64"},
      {R"("qubits":1,"widht":64)", "input: f:1:48: unknown field \"widht\""},
      {R"("kind":"other")", "input: f:1:36: expected \"statevector\", found \"other\""},
      {R"("qubits":2,"layout":[0,0])", "input: f:1:49: qubit 0 stands twice"},
      {R"("qubits":2,"layout":[0,null])", "input: f:1:49: the layout lacks qubit 1"},
      {R"("qubits":0,"registers":[{"name":"c","bits":0}])", "input: f:1:52: found a register of 0 bits"},
      {R"("qubits":0,"registers":[{"name":"c","bits":2}],"scratch_bits":4294967295)",
       "limit: f:1:52: 4294967297 classical bits"},
      {R"("qubits":1,"scratch_bits":1,"readout":[{"qubit":0,"bit":0}])",
       "input: f:1:67: found bit 0, expected one of the 0 register bits"},
      {R"("qubits":1,"registers":[{"name":"c","bits":1}],"readout":[{"qubit":0,"bit":0},{"qubit":0,"bit":0}])",
       "input: f:1:86: bit 0 stands twice"},
  };
  for (const auto& [fields, failure] : cases) {
    CHECK(failure_of([&fields = fields] { parsed(header_with(fields)); }).substr(0, failure.size()) ==
          failure);
  }
  CHECK(failure_of([] { parsed("\n"); }) ==
        "input: f:2:1: expected an op-log's header, found the end of the file");
  CHECK(failure_of([] { parsed(R"({"format":"ketseal/oplog/2","new":1})"); }) ==
        "input: f:1:11: expected \"ketseal/oplog/1\", found \"ketseal/oplog/2\"");
}

TEST_CASE("a bad op is refused at its position") {
  const std::string loop = R"({"op":"loop","limit":1})"
                           "\n",
                    branch = R"({"op":"if","test":["1"]})"
                             "\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"op":"gaet"})", "input: f:2:7: expected gate, measure"},
      {R"({"op":"gate","targets":[12],"matrices":[]})",
       "input: f:2:24: found qubit 12, expected one below 12"},
      {R"({"op":"gate","targets":[0],"controls":[0],"matrices":[]})", "input: f:2:39: qubit 0 stands twice"},
      {R"({"op":"gate","targets":[0,1,2],"matrices":[]})",
       "input: f:2:24: found 3 targets, expected at most 2"},
      {R"({"op":"gate","targets":[],"selectors":[0,1,2,3,4,5,6,7,8,9,10],"matrices":[]})",
       "limit: f:2:39: 11 selectors"},
      {R"({"op":"gate","targets":[],"selectors":[0],"matrices":[[1,0]]})",
       "input: f:2:54: found 1 matrices, expected 2"},
      {R"({"op":"gate","targets":[0],"matrices":[[1,0]]})", "input: f:2:40: expected 8 parts for 1 targets"},
      {R"({"op":"gate","targets":[],"matrices":[[0,2147483648]]})",
       "input: f:2:42: expected an integer from -2147483648"},
      {R"({"op":"gate","targets":[],"matrices":[["1",0]]})", "input: f:2:40: expected an integer"},
      {R"({"op":"gate","targets":[],"targets":[]})", "input: f:2:37: the key \"targets\" is repeated"},
      {R"({"op":"gate","targets":[)", "input: f:2:25: not valid JSON: unexpected end of input"},
      {R"({"op":"measure","qubit":0,"bit":70})", "input: f:2:33: found bit 70, expected one below 70"},
      {R"({"op":"reset","qubit":0,"bit":0})", "input: f:2:31: unknown field \"bit\""},
      {R"({"op":"set","bits":[0,65],"value":["1"]})", "input: f:2:20: found a range of 65 bits"},
      {R"({"op":"set","bits":[0,1],"value":[[4294967295,2]]})", "input: f:2:34: found bit 4294967296"},
      {R"({"op":"if","test":[1]})",
       "input: f:2:20: expected a range of bits, an operator or an integer in a string"},
      {R"({"op":"if","test":["1","add"]})", "input: f:2:19: an operator has fewer than two values"},
      {R"({"op":"if","test":["1","2"]})", "input: f:2:19: the expression leaves 2 values"},
      {R"({"op":"loop","limit":0})", "input: f:2:22: found a limit of 0 trips"},
      {R"({"op":"loop","limit":16777217})", "limit: f:2:22: 16777217 trips"},
      {R"({"op":"end"})", "input: f:2:7: this end closes no block"},
      {loop + R"({"op":"else"})", "input: f:3:7: this else belongs to no if"},
      {branch + repeated("{\"op\":\"else\"}\n", 2), "input: f:4:7: this else belongs to no if"},
      {loop + branch + R"({"op":"break","loops":2})",
       "input: f:4:23: this break leaves 2 loops, but stands in 1"},
      {loop, "input: f:3:1: the op-log ends inside a block"},
      {repeated(loop, 257), "limit: f:258:7: 257 nested blocks"},
      {std::string(limits::kLineBytes + 1, ' '), "limit: f:2:1: the line is longer than the limit"},
  };
  for (const auto& [ops, failure] : cases) {
    CHECK(failure_of([&ops = ops] {
            parsed(header_with(R"("qubits":12,"scratch_bits":70)") + ops);
          }).substr(0, failure.size()) == failure);
  }
}

TEST_CASE("an op-log in memory is held to the same rules") {
  const Oplog log = {plain_header(1), {Reset{0}, Gate{.entries = {{int64_t{1} << 31, 0}}}}};
  CHECK(failure_of([&] { validate(log); }) ==
        "input: op 1: found the entry 2147483648, 0, expected parts that fit 32 bits");
  CHECK(failure_of([] {
          validate({plain_header(1), {Loop{}}});
        }).starts_with("input: op 1: the op-log ends inside"));
  CHECK(failure_of([] { validate({plain_header(57)}); }).starts_with("limit: "));
}
