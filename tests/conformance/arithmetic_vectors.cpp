// Products at their edges, ties, and sums at the edge of the range.
#include <fmt/core.h>

#include <array>

#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

// A diagonal gate whose selectors are the qubits from `first` on.
Gate table(Qubit first, const std::vector<Fixed>& entries) {
  Gate gate{.entries = entries};
  while (gate.matrices() < entries.size()) gate.selectors.push_back(first++);
  return gate;
}

// Sixteen values that stir up signs, and carries between the halves and quarters of a part.
std::vector<int64_t> edge_parts(int64_t top, uint32_t width) {
  const int64_t half_word = int64_t{1} << (width / 2);
  std::vector<int64_t> parts;
  for (const int64_t value : {top, top / 2 + 1, top / 3, top - half_word + 1, half_word - 1, half_word / 2,
                              top / 4 + half_word, int64_t{1}})
    parts.insert(parts.end(), {value, -value});
  return parts;
}

void add_products(Vectors& vectors, uint32_t width) {
  for (const bool large_entries : {false, true}) {
    Draft draft(9, width);
    std::vector<int64_t> amplitudes = edge_parts(draft.highest, width),
                         entries = edge_parts(draft.one - 1, width);
    amplitudes[1] = draft.lowest;
    if (large_entries) std::swap(amplitudes, entries);
    std::vector<Fixed> first, second;
    for (size_t k = 0; k < 16; ++k) {
      first.push_back({amplitudes[k], amplitudes[15 - k]});
      second.insert(second.end(), {{entries[k], 0}, {0, entries[k]}});
    }
    draft.fill().add(table(0, first)).add(table(4, second));
    draft.finish(vectors, large_entries ? "arithmetic/extreme-entries" : "arithmetic/extreme-amplitudes",
                 "a lost carry or a lost sign extension in the wide product");
  }
}

// The entry times the amplitudes where the target is 0, in each form that has a path of its own.
Gate times(std::string_view form, Qubit target, int64_t entry, int64_t one) {
  if (form == "diagonal") return table(target, {{entry, 0}, {0, entry}});
  if (form == "shear") return {.targets = {target}, .entries = {{one, 0}, {entry, 0}, {entry, 0}, {one, 0}}};
  return {.targets = {target}, .entries = {{entry, 0}, {}, {}, {entry, 0}}};
}

// A part of 2^(f - 1 - zeros) ties with every entry that has that many trailing zeros, and no smaller one
// does.
void add_ties(Vectors& vectors, uint32_t width) {
  for (const std::string_view form : {"diagonal", "real", "shear"}) {
    for (const unsigned zeros : {0U, width - 3}) {
      Draft draft(4, width);
      const int64_t part = draft.one / 2 >> zeros, entry = int64_t{1} << zeros;
      draft.real_gate({0}, {part, 0, -part, 0})
          .add(Gate{.targets = {3}, .entries = {{draft.one, 0}, {}, {0, draft.one}, {}}});
      draft.add(times(form, 3, entry, draft.one));
      draft.finish(vectors, fmt::format("arithmetic/tie-{}-{}", form, zeros == 0 ? "odd" : "half"),
                   "a wrong rounding constant, or a tie that goes to even or away from 0");
    }
  }
}

// Parts start small and are doubled by exact shears, and only then meet an odd entry.
void add_growing_tie(Vectors& vectors, uint32_t width) {
  for (const bool negative : {false, true}) {
    Draft draft(5, width);
    const int64_t one = draft.one;
    draft.real_gate({}, {negative ? -one / 8 : one / 8}).fill();
    draft.end_run();
    for (const Qubit qubit : {0U, 1U}) draft.real_gate({negative ? qubit : qubit + 3}, {one, one, one, one});
    draft.add(times("shear", 2, negative ? 3 : 1, one));
    draft.finish(vectors, fmt::format("arithmetic/growing-tie-{}", negative ? "down" : "up"),
                 "a bound on the largest part that does not follow its growth");
  }
}

void add_near_ties(Vectors& vectors, uint32_t width) {
  Draft draft(4, width);
  const int64_t half = draft.one / 2;
  draft.fill().add(table(0, {{1, -1}, {-1, 1}, {3, -3}, {0, 1}}));
  draft.add(table(2, {{half - 1, 0}, {half + 1, 0}, {0, -half - 1}, {-half + 1, half - 1}}));
  draft.finish(vectors, "arithmetic/near-ties",
               "a rounding constant that is off by one, or products summed before rounding");
}

// Products of small parts and odd entries that miss a tie by 1, which a double cannot hold.
void add_long_near_ties(Vectors& vectors, uint32_t width) {
  Draft draft(3, width);
  const auto modulus = static_cast<uint64_t>(draft.one);
  std::vector<Fixed> amplitudes, entries;
  for (unsigned k = 0; k < 8; ++k) {
    const int64_t part = draft.part() / 4 | 1;
    // Each step of Newton's method doubles the right bits of the inverse.
    uint64_t inverse = 1;
    for (unsigned step = 0; step < 6; ++step) inverse *= 2 - static_cast<uint64_t>(part) * inverse;
    amplitudes.push_back({part, 0});
    entries.push_back({static_cast<int64_t>((modulus / 2 + k % 2 * 2 - 1) * inverse % modulus), 0});
  }
  draft.fill().add(table(0, amplitudes)).end_run().add(table(0, entries));
  draft.finish(vectors, "arithmetic/long-near-ties", "a product that is rounded twice");
}

// A gate that adds the amplitudes at which the target is 0 and 1.
struct Adder {
  std::string_view form;
  std::string_view matrix;  // 0, 1 and i.
};

constexpr auto kAdders = std::to_array<Adder>({{"shear", "1101"},
                                               {"lower-shear", "1011"},
                                               {"real", "0011"},
                                               {"dense", "110i"},
                                               {"pair",
                                                "0000"
                                                "0i00"
                                                "0000"
                                                "1100"}});

// The sum reaches `edge`, plus `past`, in one part. The gate after it would bring it back into range.
Draft reaching(const Adder* adder, bool upper, bool imaginary, int64_t past, uint32_t width) {
  Draft draft(4, width);
  const int64_t one = draft.one, a = upper ? one : -one, b = upper ? one - 1 + past : -one - past;
  if (adder == nullptr) {
    draft.add(Gate{.entries = {{a, imaginary ? b : -b}}}).add(Gate{.entries = {{one, one}}});
  } else {
    const Qubit target = upper == imaginary ? 0 : 3;
    const auto in_part = [&](int64_t value) { return imaginary ? Fixed{0, value} : Fixed{value, 0}; };
    draft.add(Gate{.targets = {target}, .entries = {in_part(a), {}, in_part(b), {}}});
    Gate gate{.targets = {target}};
    if (adder->matrix.size() == 16) gate.targets.push_back(1);
    for (const char kind : adder->matrix)
      gate.entries.push_back({kind == '1' ? one : 0, kind == 'i' ? one : 0});
    draft.add(gate);
  }
  if (past > 0) draft.real_gate({}, {one / 4});
  return draft;
}

void add_edges(Vectors& vectors, const Adder* adder, uint32_t width) {
  const std::string_view form = adder != nullptr ? adder->form : "diagonal";
  for (const bool upper : {true, false}) {
    const std::string_view edge = upper ? "highest" : "lowest";
    reaching(adder, upper, upper, 0, width)
        .finish(vectors, fmt::format("overflow/{}-at-{}", form, edge), "an overflow where the sum just fits");
    for (const bool imaginary : {false, true}) {
      reaching(adder, upper, imaginary, 1, width)
          .finish(vectors, fmt::format("overflow/{}-past-{}-{}", form, edge, imaginary ? "im" : "re"),
                  "a missed overflow, by one unit", "overflow");
    }
  }
}

void add_large_terms(Vectors& vectors, uint32_t width) {
  const Draft start = [&] {
    Draft draft(2, width);
    draft.fill().add(Gate{.entries = {{draft.lowest, draft.lowest}}});
    return draft;
  }();
  const int64_t lowest = start.lowest, highest = start.highest;
  Draft(start)
      .real_gate({0}, {lowest, highest, highest, -highest})
      .finish(vectors, "overflow/terms-cancel", "a range check on terms, and not on their sum");
  Draft(start)
      .real_gate({}, {lowest})
      .finish(vectors, "overflow/product-wraps", "a product that is cut to the width", "overflow");
  Draft(start)
      .add(Gate{.targets = {0, 1}, .entries = std::vector(16, Fixed{lowest, lowest})})
      .finish(vectors, "overflow/sum-wraps", "an accumulator with too few guard bits", "overflow");
  Draft(start)
      .real_gate({}, {-start.one})
      .finish(vectors, "overflow/negation", "a move that negates the lowest part unchecked", "overflow");
  Draft(start)
      .real_gate({0}, {0, start.one, start.one, 0})
      .real_gate({1}, {start.one, 0, 0, 0})
      .real_gate({}, {lowest}, {1})
      .finish(vectors, "overflow/control-is-0", "an overflow in an amplitude that the gate leaves alone");
}

void add_first_overflows(Vectors& vectors, uint32_t width) {
  Draft draft(9, width);
  const int64_t one = draft.one, stretch = one / 2 * 3;
  draft.fill()
      .real_gate({}, {stretch})
      .real_gate({}, {stretch}, {0, 1, 2, 3, 4, 5, 6, 7, 8})
      .real_gate({}, {stretch});
  draft.finish(vectors, "overflow/last-index", "the first overflow to be seen, and not the lowest op's",
               "overflow");
  for (const Qubit culprit : {1, 2, 4}) {
    Draft layer(5, width);
    layer.real_gate({}, {one / 4 + 1})
        .add(Gate{.entries = {{0, layer.highest}}})
        .real_gate({}, {stretch + 1})
        .fill();
    for (Qubit qubit = 0; qubit < 5; ++qubit) {
      const int64_t t = qubit < culprit ? 1 : layer.highest;
      layer.real_gate({qubit}, qubit % 2 == 0 ? std::vector{one, t, -t, one} : std::vector{t, one, one, -t});
    }
    layer.finish(vectors, fmt::format("overflow/shear-{}-of-a-layer", culprit),
                 "an overflow that is blamed on another op of its layer", "overflow");
  }
}

}  // namespace

void add_arithmetic(Vectors& vectors, uint32_t width) {
  for (const auto add : {add_products, add_ties, add_growing_tie, add_near_ties, add_long_near_ties})
    add(vectors, width);
  if (width == 32) add_short_entries(vectors);
}

void add_overflows(Vectors& vectors, uint32_t width) {
  add_edges(vectors, nullptr, width);
  for (const Adder& adder : kAdders) add_edges(vectors, &adder, width);
  add_large_terms(vectors, width);
  add_first_overflows(vectors, width);
}

}  // namespace ketseal::testing
