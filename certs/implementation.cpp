#include "certs/implementation.h"

#include <algorithm>
#include <bit>

namespace ketseal {

void hash_answers(Sha256& hash, const ProbeRecipe& recipe, uint64_t first, const ProbeAnswers& answers) {
  static_assert(std::endian::native == std::endian::little, "answers are hashed as they lie in memory");
  const uint64_t cases = case_count(recipe);
  // Small batches touch no fresh memory, and large ones save a GPU's round trips.
  const uint64_t batch_cases = std::clamp<uint64_t>(cases / 64, 1U << 11, 1U << 16);
  for (; first < cases; first += batch_cases) {
    const std::vector<Int128> batch =
        answers(recipe.routine, probe_cases(recipe, first, std::min(batch_cases, cases - first)));
    hash.add(std::as_bytes(std::span(batch)));
  }
}

ProbeResult run_probe(const ProbeRecipe& recipe, const ProbeAnswers& answers) {
  Sha256 hash;
  hash_answers(hash, recipe, 0, answers);
  return {recipe, to_hex(hash.finish())};
}

}  // namespace ketseal
