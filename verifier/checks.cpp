#include "verifier/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "oplog/bound.h"
#include "support/error.h"
#include "support/json.h"
#include "verifier/conformance.h"
#include "verifier/replay.h"

namespace ketseal::verifier {
namespace {

constexpr uint64_t kProbeCases = uint64_t{1} << 28;  // Over all probes of one certificate.

template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::check, fmt::format(format, std::forward<Values>(values)...));
}

// Adds the probes' cases to those counted so far.
uint64_t count_cases(uint64_t cases, std::span<const ProbeResult> probes, const Allowance& allowance) {
  for (const ProbeResult& probe : probes) {
    cases += case_count(probe.recipe);
    if (cases > kProbeCases)
      throw Error(ErrorKind::limit,
                  fmt::format("the probes have more cases than the limit of {}", kProbeCases));
    allowance.require_work(static_cast<double>(cases * kProbeCaseWork));
  }
  return cases;
}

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

void check_against_oplog(const RunStatement& statement, const Oplog& log) {
  if (statement.width != log.header.width)
    fail("width is {}, but the op-log's is {}", statement.width, log.header.width);
  if (statement.seeded != seed_matters(log, statement.request)) {
    fail("the request {} seed, but the results {} on one", statement.seeded ? "has a" : "has no",
         statement.seeded ? "do not depend" : "depend");
  }
  const auto& [rounding, translation, total] = statement.error_bound;
  if (const double truth = rounding_bound(log); rounding != truth)
    fail("error_bound/rounding is {}, but the op-log gives {}", rounding, truth);
  if (translation < 0) fail("error_bound/translation is {}, which is negative", translation);
  if (translation > 0 && !statement.source)
    fail("error_bound/translation is {}, but there is no source", translation);
  if (const double sum = total_bound(rounding, translation); total != sum)
    fail("error_bound/total is {}, but its parts give {}", total, sum);
}

uint64_t check_recipes(const RunStatement& statement, const Allowance& allowance) {
  if (statement.implementations.empty()) fail("the certificate names no implementation");
  const Routine needed = statement.width == 32 ? Routine::fx64 : Routine::fx128;
  uint64_t cases = 0;
  for (const ProbedImplementation& probed : statement.implementations) {
    bool covered = false;
    for (const auto& [recipe, answers_digest] : probed.probes) {
      if (recipe.seeded_cases < kRunProbeCases) {
        fail("the probe of {} has {} seeded cases, but needs {}", name_of(recipe.routine),
             recipe.seeded_cases, kRunProbeCases);
      }
      covered = covered || recipe.routine == needed;
    }
    if (!covered)
      fail("an implementation has no probe of {}, which width {} needs", name_of(needed), statement.width);
    cases = count_cases(cases, probed.probes, allowance);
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

void check_results(const RunStatement& statement, const Oplog& log, const Allowance& allowance,
                   const FastReplay& fast, const SpreadReplay& spread) {
  const Request& request = statement.request;
  const Cost cost = cost_of(log, request);
  allowance.require_work(cost.least_work);
  allowance.require_bytes(cost.bytes);
  Results results;
  try {
    if (fast && cost.most_work <= static_cast<double>(allowance.work)) {
      results = fast(log, request);
    } else if (spread) {
      results = spread(log, request, allowance);
    } else {
      results = replay(log, request, allowance.threads, allowance.work, allowance.stop);
    }
  } catch (const Error& error) {
    if (error.kind == ErrorKind::stopped) throw;
    // A want of memory, of work or of a sound device leaves the claim unchecked. Any other fault shows that
    // no such run took place.
    const bool over_limit = error.kind == ErrorKind::limit && !error.op;
    if (over_limit || error.kind == ErrorKind::memory || error.kind == ErrorKind::device) throw;
    fail("the replay gives no results: {}", error.what());
  }
  const ResultRecord replayed = record_results(log, request, results);
  if (const auto difference = first_difference(statement.results, replayed)) fail("{}", *difference);
}

uint64_t check_conformance_within(const ConformanceStatement& statement, const Allowance& allowance) {
  count_cases(0, statement.probed.probes, allowance);
  return check_conformance(statement, allowance.threads);
}

void check_citations(const RunStatement& statement,
                     const std::function<ConformanceStatement(const std::string& digest)>& find) {
  if (statement.conformance.empty()) fail("the run cites no conformance certificate");
  std::vector<ConformanceStatement> cited;
  for (const std::string& digest : statement.conformance) cited.push_back(find(digest));
  for (const ProbedImplementation& used : statement.implementations) {
    const auto mismatch = [&](const ConformanceStatement& one) {
      return first_mismatch(one, used.implementation);
    };
    if (std::ranges::any_of(cited, [&](const auto& one) { return !mismatch(one); })) continue;
    fail("the conformance certificate that it cites is not about what ran: {}",
         mismatch(cited.front()).value_or(""));
  }
}

}  // namespace ketseal::verifier
