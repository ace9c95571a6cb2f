#include "certs/implementation.h"

#include <algorithm>
#include <bit>

#include "certs/sha256.h"

namespace ketseal {

ProbeResult run_probe(const ProbeRecipe& recipe, const ProbeAnswers& answers) {
  static_assert(std::endian::native == std::endian::little, "answers are hashed as they lie in memory");
  constexpr uint64_t kBatch = 1U << 16;
  Sha256 hash;
  const uint64_t cases = case_count(recipe);
  for (uint64_t first = 0; first < cases; first += kBatch) {
    const std::vector<Int128> batch =
        answers(recipe.routine, probe_cases(recipe, first, std::min(kBatch, cases - first)));
    hash.add(std::as_bytes(std::span(batch)));
  }
  return {recipe, to_hex(hash.finish())};
}

}  // namespace ketseal
