#include "verifier/probes.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "certs/run_statement.h"
#include "support/parallel.h"
#include "verifier/failure.h"
#include "verifier/replay.h"

namespace ketseal::verifier {
namespace {

constexpr uint64_t kProbeCases = uint64_t{1} << 28;  // Over all distinct probes of one certificate.

// Every probe of a routine starts with the same edge cases, which are most of a run's probe.
Sha256 hash_of_edge_cases(Routine routine) {
  static std::mutex mutex;
  static std::map<Routine, Sha256> hashes;
  const std::lock_guard lock(mutex);
  if (!hashes.contains(routine)) {
    Sha256 hash;
    hash_answers(hash, {routine}, 0, answer);
    hashes.emplace(routine, hash);
  }
  return hashes.at(routine);
}

}  // namespace

std::vector<ProbeResult> distinct_probes(std::span<const ProbedImplementation> implementations,
                                         Routine needed) {
  if (implementations.empty()) fail("the certificate names no implementation");
  std::vector<ProbeResult> distinct;
  std::set<std::tuple<Routine, uint64_t, uint64_t, std::string_view>> seen;
  for (const auto& [implementation, probes] : implementations) {
    if (std::ranges::none_of(probes, [&](const ProbeResult& one) { return one.recipe.routine == needed; }))
      fail("an implementation has no probe of {}, which this run needs", name_of(needed));
    for (const ProbeResult& probe : probes) {
      const auto& [routine, seed, cases] = probe.recipe;
      if (seen.emplace(routine, seed, cases, probe.answers_digest).second) distinct.push_back(probe);
    }
  }
  return distinct;
}

uint64_t check_recipes(std::span<const ProbeResult> probes, const Allowance& allowance) {
  uint64_t cases = 0;
  for (const auto& [recipe, answers_digest] : probes) {
    if (recipe.seeded_cases < kRunProbeCases) {
      fail("the probe of {} has {} seeded cases, but needs {}", name_of(recipe.routine), recipe.seeded_cases,
           kRunProbeCases);
    }
    cases += case_count(recipe);
    if (cases > kProbeCases)
      throw Error(ErrorKind::limit,
                  fmt::format("the probes have more cases than the limit of {}", kProbeCases));
    allowance.require_work(static_cast<double>(cases * kProbeCaseWork));
  }
  return cases;
}

void check_answers(const ProbeResult& probe) {
  const Routine routine = probe.recipe.routine;
  Sha256 hash = hash_of_edge_cases(routine);
  hash_answers(hash, probe.recipe, case_count({routine}), answer);
  if (to_hex(hash.finish()) != probe.answers_digest)
    fail("the answers to the probe of {} are wrong", name_of(routine));
}

uint64_t check_probes(std::span<const ProbeResult> probes, const Allowance& allowance) {
  const uint64_t cases = check_recipes(probes, allowance);
  parallel_for(probes.size(), allowance.threads, [&](uint64_t k, unsigned) {
    throw_if_stopped(allowance.stop);
    check_answers(probes[k]);
  });
  return cases;
}

}  // namespace ketseal::verifier
