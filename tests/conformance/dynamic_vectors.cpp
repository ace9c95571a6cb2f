// Draws, collapse and control flow.
#include <fmt/core.h>

#include "oplog/spelling.h"
#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

Draft sampled(uint32_t qubits, uint32_t width, uint64_t shots, uint32_t register_bits = 0) {
  Draft draft(qubits, width);
  draft.seed = 0xfedcba9876543210 + qubits;
  draft.shots = shots;
  if (register_bits > 0) draft.log.header.registers = {{"c", register_bits}};
  return draft;
}

void add_readouts(Vectors& vectors, uint32_t width) {
  sampled(9, width, 12)
      .spread()
      .finish(vectors, "draws/readout", "a wrong draw, threshold, weight or term sum");
  sampled(15, width, 12)
      .spread(14)
      .spread(0)
      .spread(12)
      .spread(6)
      .finish(vectors, "draws/leaves",
              "a running weight that is wrong across leaves, or that stops at a zero");

  Draft heavy = sampled(9, width, 8);
  heavy.fill().add(
      Gate{.selectors = {7}, .entries = {{heavy.lowest, heavy.lowest}, {heavy.highest, heavy.lowest}}});
  heavy.finish(vectors, "draws/heavy", "a sum of weights that loses a carry");

  Draft light = sampled(2, width, 16);
  light.fill().add(Gate{.selectors = {0, 1}, .entries = {{}, {1, 0}, {0, -1}, {1, 1}}});
  light.finish(vectors, "draws/light",
               "a running weight that need only reach the threshold, and not pass it");

  Draft keys = sampled(3, width, 8);
  keys.log.header.layout = {2, std::nullopt, 0, 1};
  keys.spread().finish(vectors, "draws/layout", "a key in op-log order, and not in source order");
  keys.log.header.registers = {{"a", 1}, {"b", 3}};
  keys.log.header.readout = {{2, 0}, {0, 3}, {1, 1}};
  keys.finish(vectors, "draws/registers", "registers or their bits in the wrong order");

  sampled(1, width, 1)
      .real_gate({}, {0})
      .finish(vectors, "draws/no-weight", "a shot from a state of zeros", "no_weight");
}

void add_collapses(Vectors& vectors, uint32_t width) {
  for (const bool resets : {false, true}) {
    Draft draft = sampled(9, width, 6, 4);
    draft.spread();
    uint32_t next_bit = 0;
    // The flips make each outcome as likely as the other.
    for (const Qubit qubit : {1, 8, 4, 6}) {
      if (qubit < 5) draft.real_gate({qubit}, {0, draft.one, draft.one, 0});
      draft.add(resets ? Op(Reset{qubit}) : Op(Measure{qubit, next_bit++}));
      draft.real_gate({qubit - 1}, {draft.part(), draft.part(), draft.part(), draft.part()}, {qubit});
    }
    draft.finish(vectors, resets ? "draws/reset" : "draws/measure",
                 "a wrong outcome, or a half that is not cleared");
  }
  for (const Qubit qubit : {0, 8}) {
    Draft certain = sampled(9, width, 0, 1);
    certain.spread(3)
        .spread(7)
        .real_gate({qubit}, {0, 0, certain.one / 5, 0})
        .add(Measure{qubit, 0})
        .add(Reset{qubit});
    certain.finish(vectors, fmt::format("draws/reset-{}-from-1", qubit),
                   "a reset that leaves the qubit at 1");
  }
}

void add_shifts(Vectors& vectors, uint32_t width) {
  const int64_t one = plain_header(0, width).one();
  const std::initializer_list<std::pair<std::string_view, Fixed>> kept = {
      {"largest", {0, -1}}, {"exact", {-one / 4, 0}}, {"just-under", {one / 4, -1}}, {"none", {one, -one}}};
  for (const auto& [name, amplitude] : kept) {
    sampled(1, width, 0, 1)
        .add(Gate{.entries = {amplitude}})
        .add(Measure{0, 0})
        .finish(vectors, fmt::format("draws/shift-{}", name),
                "a collapse that shifts too far or not far enough");
  }
  sampled(1, width, 0)
      .real_gate({}, {0})
      .add(Reset{0})
      .finish(vectors, "draws/collapse-no-weight", "a collapse of a state of zeros", "no_weight");
}

void add_operators(Vectors& vectors) {
  constexpr uint32_t kBits = 12;
  const std::initializer_list<std::pair<int64_t, int64_t>> operands = {
      {-1001, 7}, {INT64_MIN, -1}, {1234, 64}};
  unsigned count = 0;
  for (const auto& [a, b] : operands) {
    Draft draft = sampled(0, 32, 1, kBits * kOperatorNames.size());
    // The remainder by a prime brings every bit of a result into the register.
    for (uint32_t k = 0; k < kOperatorNames.size(); ++k)
      draft.add(Set{{k * kBits, kBits}, {a, b, static_cast<Operator>(k), int64_t{4093}, Operator::remu}});
    draft.finish(vectors, fmt::format("control/operators-{}", count++),
                 "an operator with the wrong sign or wrap");
  }
}

}  // namespace

void add_draws(Vectors& vectors, uint32_t width) {
  for (const auto add : {add_readouts, add_collapses, add_shifts}) add(vectors, width);
}

// No width has control flow of its own.
void add_control(Vectors& vectors, uint32_t width) {
  if (width != 32) return;
  add_operators(vectors);
  const BitRange first{0, 1}, trips{1, 4};
  const int64_t root_half = 759250125;
  const std::vector<int64_t> hadamard = {root_half, root_half, root_half, -root_half};

  Draft branch = sampled(2, width, 10, 2);
  branch.real_gate({0}, hadamard).add(Measure{0, 0}).add(If{{first}}).spread(1).add(Else{});
  branch.real_gate({1}, {0, 0, branch.one, 0}).add(End{}).add(Measure{1, 1});
  branch.finish(vectors, "control/branch", "the wrong branch, or shots that share one");

  Draft loops = sampled(1, width, 10, 5);
  loops.add(Loop{2}).add(Loop{64}).real_gate({0}, hadamard).add(Measure{0, 0});
  loops.add(Set{trips, {trips, int64_t{1}, Operator::add}}).add(If{{first}}).add(Break{2});
  loops.add(End{}).add(End{}).add(End{});
  loops.finish(vectors, "control/loops", "a break that leaves too few loops, or a draw that is used twice");

  for (const uint32_t limit : {3, 2}) {
    Draft counted = sampled(0, width, 1, 5);
    counted.add(Loop{limit}).add(Set{trips, {trips, int64_t{1}, Operator::add}});
    counted.add(If{{trips, int64_t{3}, Operator::eq}}).add(Break{}).add(End{}).add(End{});
    counted.finish(vectors, limit == 3 ? "control/at-trip-limit" : "control/past-trip-limit",
                   "a trip limit that is off by one", limit == 3 ? "" : "limit");
  }

  Draft division = sampled(1, width, 8, 1);
  division.real_gate({0}, hadamard)
      .add(Measure{0, 0})
      .add(If{{int64_t{1}, first, Operator::divu}})
      .add(End{});
  division.add(Set{first, {first, int64_t{0}, Operator::rem}});
  division.finish(vectors, "control/division", "the fault of another shot than the lowest", "division");
}

}  // namespace ketseal::testing
