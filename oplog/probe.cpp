#include "oplog/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "oplog/draws.h"
#include "oplog/short_entries.h"
#include "support/error.h"

namespace ketseal {
namespace {

constexpr std::array<std::string_view, 5> kNames = {"mul_wide", "fx64", "fx64_fused", "fx128", "fx64_single"};
constexpr int64_t kOne = int64_t{1} << 30;
constexpr int64_t kSingleParts = int64_t{1} << 22;

unsigned operand_bits(Routine routine) {
  return routine == Routine::fx128 ? 64 : 32;
}

// The low `bits` bits, read as two's complement.
int64_t signed_low(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// ±2^k and their neighbours, wrapped to the width, in rising order. Their products hold ties and long
// carries.
std::vector<int64_t> edge_values(unsigned bits) {
  std::vector<int64_t> values;
  for (unsigned k = 0; k < bits; ++k) {
    // At 64 bits, only powers next to where a 16-bit piece ends.
    if (bits == 64 && (k + 3) % 16 > 4) continue;
    const uint64_t power = uint64_t{1} << k;
    for (const uint64_t value : {power - 1, power, power + 1}) {
      values.push_back(signed_low(value, bits));
      values.push_back(signed_low(-value, bits));
    }
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

struct Edges {
  std::vector<int64_t> a, b;
  uint64_t pairs() const { return a.size() * b.size(); }
};

Edges edges_of(Routine routine) {
  Edges edges{edge_values(operand_bits(routine)), edge_values(operand_bits(routine))};
  if (routine == Routine::fx64_fused) {
    std::erase_if(edges.a, [](int64_t a) { return a <= -kOne / 2 || a >= kOne / 2; });
    std::erase_if(edges.b, [](int64_t b) { return b % 2 == 0 && b % kOne != 0; });
  }
  if (routine == Routine::fx64_single) {
    std::erase_if(edges.a, [](int64_t a) { return a <= -kSingleParts || a >= kSingleParts; });
    for (int64_t& b : edges.b) b *= int64_t{1} << kShortZeros;
    std::erase_if(edges.b, [](int64_t b) { return !is_short(b); });
  }
  return edges;
}

Operands seeded_case(const ProbeRecipe& recipe, uint64_t number) {
  const Uint128 block = draw(recipe.seed, number, static_cast<uint32_t>(recipe.routine), Purpose::probe);
  const unsigned bits = operand_bits(recipe.routine);
  const Operands operands{signed_low(static_cast<uint64_t>(block), bits),
                          signed_low(static_cast<uint64_t>(block >> 64), bits)};
  if (recipe.routine == Routine::fx64_single)
    return {operands.a % kSingleParts,
            (operands.b % (kOne >> kShortZeros) | 1) * (int64_t{1} << kShortZeros)};
  return recipe.routine == Routine::fx64_fused ? Operands{operands.a % (kOne / 2), operands.b | 1} : operands;
}

}  // namespace

std::string_view name_of(Routine routine) {
  return kNames.at(static_cast<size_t>(routine));
}

Routine routine_named(std::string_view name) {
  const auto* const found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end())
    throw Error(ErrorKind::input, fmt::format("unknown probe routine '{:.40}'", name));
  return static_cast<Routine>(found - kNames.begin());
}

uint64_t case_count(const ProbeRecipe& recipe) {
  return edges_of(recipe.routine).pairs() + recipe.seeded_cases;
}

std::vector<Operands> probe_cases(const ProbeRecipe& recipe, uint64_t first, uint64_t count) {
  const Edges edges = edges_of(recipe.routine);
  std::vector<Operands> cases;
  cases.reserve(count);
  for (uint64_t k = first; k < first + count; ++k) {
    cases.push_back(k < edges.pairs() ? Operands{edges.a[k / edges.b.size()], edges.b[k % edges.b.size()]}
                                      : seeded_case(recipe, k - edges.pairs()));
  }
  return cases;
}

}  // namespace ketseal
