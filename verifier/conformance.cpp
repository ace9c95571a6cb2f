#include "verifier/conformance.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/error.h"
#include "support/json.h"
#include "verifier/probes.h"

namespace ketseal::verifier {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(ErrorKind::check, otherwise);
}

void require_probe(std::span<const ProbeResult> probes, Routine routine, uint64_t seeded_cases) {
  const auto suffices = [&](const ProbeResult& probe) {
    return probe.recipe.routine == routine && probe.recipe.seeded_cases >= seeded_cases;
  };
  require(
      std::any_of(probes.begin(), probes.end(), suffices),
      fmt::format("there is no probe of {} with at least {} seeded cases", name_of(routine), seeded_cases));
}

}  // namespace

uint64_t check_conformance(const ConformanceStatement& statement, const Allowance& allowance) {
  const auto [total, caught] = statement.mutants;
  require(total > 0, "the suite ran against no mutants");
  require(caught == total, fmt::format("the suite caught {} mutants of {}", caught, total));
  require(!statement.parts.empty(), "the suite has no parts");
  for (const PassedPart& part : statement.parts) {
    require(
        part.cases > 0 && part.runs >= part.cases,
        fmt::format("the part {} has {} cases and {} runs", quote_briefly(part.name), part.cases, part.runs));
  }
  const std::vector<ProbeResult>& probes = statement.probed.probes;
  for (const ProbeResult& probe : probes) {
    require(probe.recipe.seed == statement.seed,
            fmt::format("the probe of {} has the seed {}, but the suite has {}",
                        name_of(probe.recipe.routine), probe.recipe.seed, statement.seed));
  }
  require_probe(probes, Routine::fx64, kConformanceProbeCases);
  require_probe(probes, Routine::fx128, kRunProbeCases);
  return check_probes(probes, allowance);
}

}  // namespace ketseal::verifier
