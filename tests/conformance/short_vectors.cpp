// Entries that fit a float, on parts at the edge of what a float can add up.
#include <fmt/core.h>

#include "oplog/short_entries.h"
#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

constexpr int64_t kOne = int64_t{1} << 30, kUnit = int64_t{1} << kShortZeros;
constexpr int64_t kFloatParts = int64_t{1} << 22;

int64_t shortened(int64_t part) {
  return (part / kUnit | 1) * kUnit;
}

// Six qubits, whose parts are `centre` give or take `reach`. An engine then looks at the state afresh.
Draft near(int64_t centre, int64_t reach) {
  Draft draft(6, 32);
  Gate table{.selectors = {0, 1, 2, 3, 4, 5}};
  const auto part = [&] { return centre + draft.part() / (kOne / reach); };
  while (table.entries.size() < table.matrices()) table.entries.push_back({part(), part()});
  return draft.fill().add(table).end_run();
}

void add_every_form(Vectors& vectors, int64_t reach, const std::string& name) {
  Draft draft = near(0, reach);
  const auto add = [&](Gate gate) {
    const auto part = [&] { return shortened(draft.part() / static_cast<int64_t>(gate.side())); };
    while (gate.entries.size() < gate.matrices() * gate.side() * gate.side())
      gate.entries.push_back({part(), part()});
    draft.add(std::move(gate));
  };
  add({.selectors = {1, 3, 5}});
  for (const Qubit qubit : {5, 3, 0, 2}) {
    const int64_t t = shortened(draft.part() / 2);
    draft.real_gate({qubit},
                    qubit % 2 == 0 ? std::vector{kOne, t, -t, kOne} : std::vector{t, kOne, kOne, -t});
  }
  draft.real_gate({4}, {0, kOne, kOne, 0}, {1}).real_gate({0}, {0, kOne, kOne, 0}, {3});
  for (const Gate& gate :
       {Gate{.targets = {3, 5}}, Gate{.targets = {4, 1}, .controls = {0}},
        Gate{.targets = {2, 0}, .selectors = {4}}, Gate{.targets = {3}, .selectors = {4, 5}}})
    add(gate);
  draft.finish(vectors, name, "a fault in a path for entries of 24 bits");
}

}  // namespace

void add_short_entries(Vectors& vectors) {
  add_every_form(vectors, kFloatParts / 8, "arithmetic/short-entries");
  add_every_form(vectors, kFloatParts * 16, "arithmetic/short-entries-large-parts");

  const int64_t most = shortened(kOne / 8 * 7), quarter = shortened(kOne / 4);
  for (const int64_t sign : {1, -1}) {
    const auto name = [&](std::string_view what) {
      return fmt::format("arithmetic/short-{}-{}", what, sign > 0 ? "above" : "below");
    };
    const Draft close = near(sign * kFloatParts / 4 * 3, kFloatParts / 8);
    Draft(close)
        .real_gate({4}, {kOne, most, most, kOne})
        .finish(vectors, name("result"), "a result that a float cannot hold");
    Draft(close)
        .add(Gate{.targets = {4}, .entries = {{most, -most}, {-most, 0}, {quarter, 0}, {}}})
        .finish(vectors, name("partial-sum"), "a sum that leaves a float's range and comes back");
    near(sign * kFloatParts / 4 * 5, kFloatParts / 8)
        .real_gate({}, {quarter})
        .finish(vectors, name("part"), "a part that a float cannot hold");

    Draft ties(1, 32);
    ties.fill().real_gate({}, {sign * 2 * kFloatParts}).end_run();
    ties.add(Gate{.selectors = {0}, .entries = {{most, most + 2 * kUnit}, {-most, -most - 2 * kUnit}}});
    ties.finish(vectors, name("tie"), "a tie of a part of 2^23 with an entry of 24 bits");
  }

  Draft growing = near(kOne / 64, kFloatParts);
  for (int k = 0; k < 12; ++k) growing.real_gate({static_cast<Qubit>(k % 6)}, {kOne, most, most, kOne});
  growing.finish(vectors, "arithmetic/short-overflow", "a missed overflow among entries of 24 bits",
                 "overflow");
}

}  // namespace ketseal::testing
