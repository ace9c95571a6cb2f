#include "compiler/stim/gates.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/stim/limits.h"

namespace ketseal::stim {
namespace {

using enum Kind;

constexpr ArgumentCounts kOne = {1, 1};
constexpr ArgumentCounts kOneOrNone = {0, 1};
constexpr ArgumentCounts kAny = {0, kMaxArguments};
constexpr std::string_view kPauliPairs = "IX IY IZ XI XX XY XZ YI YX YY YZ ZI ZX ZY ZZ";

// No recipe for a unitary could do with fewer steps that move a frame. Its Paulis only mend signs.
constexpr auto kGates = std::to_array<Gate>({
    {"C_NXYZ", "", unitary1, "S0 H0 Y0"},
    {"C_NZYX", "", unitary1, "H0 S0 X0"},
    {"C_XNYZ", "", unitary1, "S0 H0"},
    {"C_XYNZ", "", unitary1, "S0 H0 Z0"},
    {"C_XYZ", "", unitary1, "S0 H0 X0"},
    {"C_ZNYX", "", unitary1, "H0 S0 Z0"},
    {"C_ZYNX", "", unitary1, "H0 S0 Y0"},
    {"C_ZYX", "", unitary1, "H0 S0"},
    {"H", "H_XZ", unitary1, "H0"},
    {"H_NXY", "", unitary1, "S0 X0"},
    {"H_NXZ", "", unitary1, "H0 Y0"},
    {"H_NYZ", "", unitary1, "H0 S0 H0 Y0"},
    {"H_XY", "", unitary1, "S0 Y0"},
    {"H_YZ", "", unitary1, "H0 S0 H0 Z0"},
    {"I", "", unitary1, ""},
    {"S", "SQRT_Z", unitary1, "S0"},
    {"SQRT_X", "", unitary1, "H0 S0 H0"},
    {"SQRT_X_DAG", "", unitary1, "H0 S0 H0 X0"},
    {"SQRT_Y", "", unitary1, "H0 X0"},
    {"SQRT_Y_DAG", "", unitary1, "H0 Z0"},
    {"S_DAG", "SQRT_Z_DAG", unitary1, "S0 Z0"},
    {"X", "", unitary1, "X0"},
    {"Y", "", unitary1, "Y0"},
    {"Z", "", unitary1, "Z0"},

    {"CX", "CNOT ZCX", controlled, "CX", {}, "ZX"},
    {"CY", "ZCY", controlled, "CX CZ S0 Z0", {}, "ZY"},
    {"CZ", "ZCZ", controlled, "CZ", {}, "ZZ"},
    {"XCZ", "", controlled, "XC", {}, "XZ"},
    {"YCZ", "", controlled, "XC CZ S1 Z1", {}, "YZ"},
    {"CXSWAP", "", unitary2, "XC CX"},
    {"CZSWAP", "SWAPCZ", unitary2, "H0 CX XC H1"},
    {"II", "", unitary2, ""},
    {"ISWAP", "", unitary2, "CX XC S1 CX"},
    {"ISWAP_DAG", "", unitary2, "CX XC S1 CX Z0 Z1"},
    {"SQRT_XX", "", unitary2, "CX H0 S0 H0 CX"},
    {"SQRT_XX_DAG", "", unitary2, "CX H0 S0 H0 CX X0 X1"},
    {"SQRT_YY", "", unitary2, "S0 XC H1 XC S0 Z0 Z1"},
    {"SQRT_YY_DAG", "", unitary2, "S0 XC H1 XC S0 X0 X1"},
    {"SQRT_ZZ", "", unitary2, "CZ S0 S1"},
    {"SQRT_ZZ_DAG", "", unitary2, "CZ S0 S1 Z0 Z1"},
    {"SWAP", "", unitary2, "CX XC CX"},
    {"SWAPCX", "", unitary2, "CX XC"},
    {"XCX", "", unitary2, "H0 CX H0"},
    {"XCY", "", unitary2, "XC H0 CX S0 H0"},
    {"YCX", "", unitary2, "CX H1 XC S1 H1"},
    {"YCY", "", unitary2, "CX XC H0 S0 S1 H1 XC X0 X1"},
    {"SPP", "", phase_product, "S0"},
    {"SPP_DAG", "", phase_product, "S0 Z0"},

    {"M", "MZ", measure, "Z", kOneOrNone},
    {"MX", "", measure, "X", kOneOrNone},
    {"MY", "", measure, "Y", kOneOrNone},
    {"R", "RZ", reset, "Z"},
    {"RX", "", reset, "X"},
    {"RY", "", reset, "Y"},
    {"MR", "MRZ", measure_reset, "Z", kOneOrNone},
    {"MRX", "", measure_reset, "X", kOneOrNone},
    {"MRY", "", measure_reset, "Y", kOneOrNone},
    {"MXX", "", measure_pair, "X", kOneOrNone},
    {"MYY", "", measure_pair, "Y", kOneOrNone},
    {"MZZ", "", measure_pair, "Z", kOneOrNone},
    {"MPP", "", measure_product, "", kOneOrNone},
    {"MPAD", "", pad, "", kOneOrNone},

    {"X_ERROR", "", noise1, "X", kOne},
    {"Y_ERROR", "", noise1, "Y", kOne},
    {"Z_ERROR", "", noise1, "Z", kOne},
    {"I_ERROR", "", noise1, "", kAny},
    {"DEPOLARIZE1", "", noise1, "X Y Z", kOne},
    {"PAULI_CHANNEL_1", "", noise1, "X Y Z", {3, 3}},
    {"II_ERROR", "", noise2, "", kAny},
    {"DEPOLARIZE2", "", noise2, kPauliPairs, kOne},
    {"PAULI_CHANNEL_2", "", noise2, kPauliPairs, {15, 15}},
    {"HERALDED_ERASE", "", heralded, "I X Y Z", kOne},
    {"HERALDED_PAULI_CHANNEL_1", "", heralded, "I X Y Z", {4, 4}},
    {"E", "CORRELATED_ERROR", error, "", kOne},
    {"ELSE_CORRELATED_ERROR", "", otherwise, "", kOne},

    {"DETECTOR", "", detector, "", kAny},
    {"OBSERVABLE_INCLUDE", "", observable, "", kOne},
    {"QUBIT_COORDS", "", qubit_note, "", kAny},
    {"SHIFT_COORDS", "", note, "", kAny},
    {"TICK", "", note},
    {"REPEAT", "", repeat},
});

std::unordered_map<std::string_view, const Gate*> index_by_name() {
  std::unordered_map<std::string_view, const Gate*> index;
  for (const Gate& gate : kGates) {
    index[gate.name] = &gate;
    for (std::string_view aliases = gate.aliases; !aliases.empty();) index[take_word(aliases)] = &gate;
  }
  return index;
}

char upper(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

}  // namespace

Pauli pauli_named(char letter) {
  const size_t place = std::string_view("IXZY").find(upper(letter));
  return place == std::string_view::npos ? Pauli::i : static_cast<Pauli>(place);
}

std::span<const Gate> all_gates() {
  return kGates;
}

const Gate* find_gate(std::string_view name) {
  static const auto index = index_by_name();
  std::array<char, 32> capitals;
  if (name.size() > capitals.size()) return nullptr;
  std::ranges::transform(name, capitals.begin(), upper);
  const auto found = index.find({capitals.data(), name.size()});
  return found == index.end() ? nullptr : found->second;
}

std::string_view take_word(std::string_view& list) {
  const std::string_view word = list.substr(0, list.find(' '));
  list.remove_prefix(std::min(word.size() + 1, list.size()));
  return word;
}

Syntax syntax_of(const Gate& gate) {
  switch (gate.kind) {
    case unitary1:
    case reset:
    case pad:
    case noise1: return {.targets = kQubit};
    case unitary2:
    case noise2: return {.targets = kQubit, .pairs = true};
    case controlled: return {.targets = kQubit | kRecord | kSweep, .pairs = true};
    case measure:
    case measure_reset:
    case heralded: return {.targets = kQubit, .inverts = true};
    case measure_pair: return {.targets = kQubit, .pairs = true, .inverts = true};
    case measure_product:
    case phase_product:
    case error:
    case otherwise: return {.targets = kPauli, .inverts = true, .products = true};
    case detector: return {.targets = kRecord, .arguments = Arguments::coordinates};
    case observable: return {.targets = kRecord | kPauli, .inverts = true, .arguments = Arguments::index};
    case qubit_note: return {.targets = kQubit, .arguments = Arguments::coordinates};
    case note:
    case repeat: break;
  }
  return {.arguments = Arguments::coordinates};
}

}  // namespace ketseal::stim
