// Each shape of gate at each kind of position. In the suite's small settings, qubits 0 to 2 lie inside a
// vector, 3 and 4 inside a tile, 5 and 6 across tiles, and 7 and 8 across shards.
#include <fmt/core.h>

#include <array>

#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

struct Shape {
  std::string_view name;
  // Row by row: 0, 1, i, r for a drawn real entry and c for a drawn complex one.
  std::string_view matrix;
  unsigned controls = 0;
  unsigned selectors = 0;
};

constexpr std::string_view kDense2 = "cccccccccccccccc";

constexpr auto kShapes = std::to_array<Shape>({
    {"dense", "cccc"},
    {"dense-controlled", "cccc", 2},
    {"dense-selected", "cccc", 1, 2},
    {"diagonal", "c"},
    {"diagonal-controlled", "c", 2},
    {"diagonal-selected", "c", 1, 3},
    {"real", "rrrr"},
    {"real-selected", "rrrr", 1, 1},
    {"shear", "1rr1"},
    {"shear-crossed", "r11r"},
    {"shear-controlled", "1rr1", 1},
    {"flip", "0110"},
    {"flip-controlled", "0110", 2},
    {"phased-flip", "0ci0", 1},
    {"pair", kDense2},
    {"pair-selected", kDense2, 1, 1},
    {"pair-real", "rrrrrrrrrrrrrrrr"},
    {"pair-sparse", "c00000i00100000c", 1},
});

// A gate takes its targets, then its controls and then its selectors from the front of one of these.
constexpr std::array<std::array<Qubit, 5>, 6> kPositions = {
    {{0, 2, 4, 8, 1}, {4, 3, 0, 6, 7}, {6, 1, 8, 3, 5}, {8, 7, 5, 2, 0}, {1, 8, 2, 7, 4}, {3, 5, 7, 0, 6}}};

Gate gate_at(Draft& draft, const Shape& shape, std::span<const Qubit> qubits) {
  const auto take = [&](size_t count) {
    const std::span<const Qubit> taken = qubits.first(count);
    qubits = qubits.subspan(count);
    return std::vector(taken.begin(), taken.end());
  };
  const bool full_pair = shape.matrix.size() == 16 && shape.matrix.find('0') == std::string_view::npos;
  // Sixteen entries of the full size would stretch the state towards an overflow.
  const auto part = [&] { return full_pair ? draft.part() / 2 | (draft.coarse ? 0 : 1) : draft.part(); };
  Gate gate{take(shape.matrix.size() == 16 ? 2 : shape.matrix.size() / 4), take(shape.controls),
            take(shape.selectors)};
  for (size_t k = 0; k < gate.matrices(); ++k) {
    for (const char kind : shape.matrix) {
      Fixed& entry =
          gate.entries.emplace_back(Fixed{kind == '1' ? draft.one : 0, kind == 'i' ? draft.one : 0});
      if (kind == 'r' || kind == 'c') entry.re = part();
      if (kind == 'c') entry.im = part();
    }
  }
  return gate;
}

// At width 32, odd entries and small amplitudes may take a fast path, and coarse entries must not.
void add_shape(Vectors& vectors, const Shape& shape, uint32_t width) {
  Draft draft(9, width);
  draft.spread();
  for (const bool coarse : {false, true}) {
    draft.coarse = coarse;
    for (size_t k = 0; k < kPositions.size(); ++k) {
      if (width == 32 || coarse == (k >= 4)) draft.add(gate_at(draft, shape, kPositions.at(k)));
    }
  }
  draft.finish(vectors, fmt::format("shapes/{}", shape.name),
               fmt::format("a {} gate that is wrong at some kind of position", shape.name));
}

void add_shear_layers(Vectors& vectors, uint32_t width) {
  Draft draft(9, width);
  draft.real_gate({}, {draft.one / 16 + 1}).spread();
  unsigned count = 0;
  for (const Qubit qubit : {0, 1, 2, 3, 4, 5, 6, 7, 8, 4, 3, 2, 1, 1, 3, 0, 2, 5, 8, 6})
    draft.add(gate_at(draft, {.matrix = count++ % 3 == 1 ? "r11r" : "1rr1"}, std::array{qubit}));
  draft.finish(vectors, "shapes/shear-layers", "shears that are applied together, but in another order");
}

void add_table_and_shears(Vectors& vectors, uint32_t width) {
  Draft draft(9, width);
  draft.spread();
  for (const std::array<Qubit, 5>& qubits : kPositions) {
    draft.add(gate_at(draft, {.matrix = "c", .selectors = 2}, qubits));
    for (const Qubit qubit : {qubits[0], qubits[1]})
      draft.add(gate_at(draft, {.matrix = qubit % 2 == 0 ? "r11r" : "1rr1"}, std::array{qubit}));
  }
  draft.finish(vectors, "shapes/tables-and-shears",
               "a table and shears that are wrong when applied together");
}

void add_last_flips(Vectors& vectors, uint32_t width) {
  Draft draft(9, width);
  const std::vector<int64_t> x = {0, draft.one, draft.one, 0};
  draft.spread().real_gate({3}, x).real_gate({4}, x, {3}).real_gate({3}, x, {4});
  draft.finish(vectors, "shapes/last-flips", "flips that are folded into the store in the wrong order");
}

void add_late_qubits(Vectors& vectors, uint32_t width) {
  Draft draft(10, width);
  for (const Qubit qubit : {8, 1, 5, 3}) {
    draft.spread(qubit).add(gate_at(draft, {.matrix = "c", .controls = 1}, std::array<Qubit, 1>{5}));
    draft.add(gate_at(draft, {.matrix = "cccc", .selectors = 1}, std::array<Qubit, 2>{qubit + 1, 8}));
  }
  draft.finish(vectors, "shapes/late-qubits", "a region that is skipped as zeros after a gate has filled it");
}

void add_lone_parts(Vectors& vectors, uint32_t width) {
  for (const auto& [name, part] : {std::pair("imaginary", Fixed{0, 5}), {"minus-one", Fixed{-1, -1}}}) {
    Draft draft(3, width);
    draft.add(Gate{.entries = {part}}).end_run().fill();
    draft.finish(vectors, fmt::format("shapes/only-{}", name),
                 "a block that is taken for zeros, and skipped");
  }
}

void add_small_states(Vectors& vectors, uint32_t width) {
  for (uint32_t qubits = 0; qubits < 3; ++qubits) {
    Draft draft(qubits, width);
    const std::array matrices = {std::string_view("c"), std::string_view("cccc"), kDense2};
    draft.spread().add(gate_at(draft, {.matrix = matrices.at(qubits)}, std::array{qubits / 2, Qubit{0}}));
    draft.finish(vectors, fmt::format("shapes/{}-qubits", qubits), "a state smaller than a vector");
  }
}

void add_many_controls(Vectors& vectors, uint32_t width) {
  Draft draft(10, width);
  draft.spread().add(gate_at(draft, {"", "cccc", 9}, std::array<Qubit, 10>{4, 9, 0, 7, 2, 5, 1, 8, 3, 6}));
  draft.finish(vectors, "shapes/nine-controls", "a control that is ignored");
}

// Each amplitude becomes the number of its matrix, which is short to write.
void add_many_selectors(Vectors& vectors, uint32_t width) {
  Draft draft(10, width);
  Gate table{.selectors = {4, 9, 0, 7, 2, 5, 1, 8, 3, 6}};
  table.selectors.resize(width == 32 ? 10 : 8);
  for (size_t k = 0; k < table.matrices(); ++k) table.entries.push_back({static_cast<int64_t>(k), 1});
  draft.fill().add(table).finish(vectors, "shapes/many-selectors", "a selector bit that is swapped or lost");
}

// More than a tile of the default size, and enough leaves for a GPU to hash them.
void add_large_state(Vectors& vectors, uint32_t width) {
  const uint32_t qubits = width == 32 ? 17 : 16;
  Draft draft(qubits, width);
  draft.spread();
  Qubit next = 0;
  for (const Shape& shape : kShapes) {
    std::array<Qubit, 5> taken{};
    for (Qubit& qubit : taken) qubit = (next += 7) % qubits;
    draft.add(gate_at(draft, shape, taken));
  }
  draft.finish(vectors, "shapes/large", "a tile that is dropped, or a leaf that is hashed wrongly");
}

// Eight amplitudes, which flips carry to the far ends of a large state, where two gates then mix them.
void add_sparse_state(Vectors& vectors, uint32_t width) {
  constexpr Qubit kQubits = 16;
  Draft draft(kQubits, width);
  draft.spread(0).spread(4).spread(9);
  for (Qubit qubit = 1; qubit < kQubits; ++qubit)
    draft.real_gate({qubit}, {0, draft.one, draft.one, 0}, {qubit / 2});
  for (const Qubit qubit : {15, 2})
    draft.real_gate({qubit}, {draft.part(), draft.part(), draft.part(), draft.part()}, {11});
  draft.finish(vectors, "shapes/sparse", "an amplitude that is lost where most of the state is 0");
}

}  // namespace

void add_shapes(Vectors& vectors, uint32_t width) {
  for (const Shape& shape : kShapes) add_shape(vectors, shape, width);
  for (const auto add :
       {add_shear_layers, add_table_and_shears, add_last_flips, add_late_qubits, add_lone_parts,
        add_small_states, add_many_controls, add_many_selectors, add_large_state, add_sparse_state})
    add(vectors, width);
}

}  // namespace ketseal::testing
