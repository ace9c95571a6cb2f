#include "verifier/checks.h"

#include <algorithm>

#include "oplog/bound.h"
#include "support/error.h"
#include "support/json.h"
#include "verifier/failure.h"
#include "verifier/replay.h"

namespace ketseal::verifier {

std::string any_oplog_digest(const AnyOplog& log) {
  return digest_of([&](const Sink& sink) { write_any_oplog(log, sink); });
}

Oplog take_state_vector(AnyOplog log) {
  require_kind("statevector", kind_of(log));
  return std::get<Oplog>(std::move(log));
}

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

void check_citations(const Provenance& statement,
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
