// Text that every reader must refuse, and a little that it must not.
#include <fmt/core.h>

#include <array>

#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

struct Malformed {
  std::string_view name;
  std::string_view accepts;  // What a faulty reader accepts.
  std::string_view ops;
  std::string_view header = R"("qubits":2)";
};

constexpr std::string_view kWide = R"("qubits":2,"width":64)";

constexpr auto kMalformed = std::to_array<Malformed>({
    {"not-json", "a line that is cut short", R"({"op":"gate","targets":[],"matrices":[[1,0]])"},
    {"unknown-op", "an unknown op", R"({"op":"barrier"})"},
    {"unknown-field", "an unknown field", R"({"op":"gate","targets":[],"control":[0],"matrices":[[1,0]]})"},
    {"repeated-key", "a repeated key", R"({"op":"reset","qubit":0,"qubit":1})"},
    {"missing-field", "a gate with no targets field", R"({"op":"gate","matrices":[[1,0]]})"},
    {"qubit-outside", "a qubit outside the state",
     R"({"op":"gate","targets":[2],"matrices":[[1,0,0,0,0,0,1,0]]})"},
    {"negative-qubit", "a negative qubit", R"({"op":"reset","qubit":-1})"},
    {"qubit-twice", "a qubit in two roles",
     R"({"op":"gate","targets":[0],"controls":[0],"matrices":[[1,0,0,0,0,0,1,0]]})"},
    {"three-targets", "three targets", R"({"op":"gate","targets":[0,1,2],"matrices":[[1,0]]})",
     R"("qubits":3)"},
    {"short-matrix", "a matrix that lacks a part",
     R"({"op":"gate","targets":[0],"matrices":[[1,0,0,0,0,0,1]]})"},
    {"missing-matrix", "too few matrices",
     R"({"op":"gate","targets":[],"selectors":[0],"matrices":[[1,0]]})"},
    {"part-too-high", "a part of 2^31", R"({"op":"gate","targets":[],"matrices":[[2147483648,0]]})"},
    {"part-too-low", "a part below -2^31", R"({"op":"gate","targets":[],"matrices":[[0,-2147483649]]})"},
    {"part-with-fraction", "a part that is no integer", R"({"op":"gate","targets":[],"matrices":[[1.0,0]]})"},
    {"wide-number", "a bare number at width 64", R"({"op":"gate","targets":[],"matrices":[[1,0]]})", kWide},
    {"wide-too-high", "a part of 2^63",
     R"({"op":"gate","targets":[],"matrices":[["9223372036854775808","0"]]})", kWide},
    {"bit-outside", "a bit outside the registers", R"({"op":"measure","qubit":0,"bit":0})"},
    {"open-block", "a block with no end", R"({"op":"if","test":["1"]})"},
    {"stray-end", "an end with no block", R"({"op":"end"})"},
    {"stray-break", "a break outside any loop", R"({"op":"break"})"},
    {"short-expression", "an operator that lacks a value", R"({"op":"set","bits":[0,1],"value":["1","add"]})",
     R"("qubits":0,"scratch_bits":1)"},
    {"width", "an unknown width", "", R"("qubits":1,"width":48)"},
    {"layout", "a qubit that stands twice in the layout", "", R"("qubits":2,"layout":[0,0])"},
});

}  // namespace

void add_malformed(Vectors& vectors, uint32_t width) {
  if (width != 32) return;
  for (const auto& [name, accepts, ops, header] : kMalformed) {
    vectors.push_back(conformance::make_case(
        fmt::format("reader/{}", name), fmt::format("a reader that accepts {}", accepts),
        fmt::format("{{\"format\":\"ketseal/oplog/1\",{}}}\n{}\n", header, ops)));
  }
  vectors.push_back(
      conformance::make_case("reader/as-saved", "a reader that needs the canonical bytes",
                             "\uFEFF{\"qubits\": 0, \"format\": \"ketseal/oplog/1\"}\r\n \r\n"
                             R"({"matrices": [[3, -4]], "controls": [], "targets": [], "op": "gate"})"));
}

}  // namespace ketseal::testing
