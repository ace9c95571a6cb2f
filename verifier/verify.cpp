#include "verifier/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "certs/envelope.h"
#include "oplog/bound.h"
#include "oplog/reader.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "verifier/replay.h"

// The steps of specs/certificate.md, cheapest first.
namespace ketseal::verifier {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kProbeCases = uint64_t{1} << 28;  // Over all probes of one certificate.

template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::check, fmt::format(format, std::forward<Values>(values)...));
}

// Reads the statement only once a trusted key is known to have signed it.
VerifiedRun open_certificate(const fs::path& path, std::span<const PublicKey> trusted) {
  const Envelope envelope = parse_envelope(read_file(path, kCertificateBytes), path.string());
  const std::optional<PublicKey> signer = find_signer(envelope, trusted);
  if (!signer)
    fail("{} has no valid signature by a trusted key: another key signed it, or it was altered",
         path.string());
  return {.statement = parse_run_statement(envelope.statement, path.string() + " (payload)"),
          .signer = *signer};
}

// The regular files in the certificate's own folder that may be its op-log. A link may not lead elsewhere.
std::vector<fs::path> oplogs_beside(const fs::path& certificate, const std::string& subject_name) {
  constexpr std::string_view kEnding = ".cert.json";
  const fs::path folder = certificate.parent_path();
  const std::string name = certificate.filename().string();
  std::vector<fs::path> paths;
  if (name.ends_with(kEnding))
    paths.push_back(folder / (name.substr(0, name.size() - kEnding.size()) + ".oplog"));
  paths.push_back(folder / fs::path(subject_name).filename());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  std::erase_if(paths, [&](const fs::path& path) {
    std::error_code absent;
    return !fs::is_regular_file(path, absent) ||
           !fs::equivalent(fs::canonical(path, absent).parent_path(), folder / ".", absent);
  });
  if (!paths.empty()) return paths;
  throw Error(ErrorKind::file, fmt::format("the op-log {} is not beside {}", quote_briefly(subject_name),
                                           certificate.string()));
}

void load_oplog(VerifiedRun& run, const std::vector<fs::path>& candidates) {
  std::string digest;
  for (const fs::path& path : candidates) {
    run.oplog_path = path;
    run.log = read_oplog(path);
    digest = oplog_digest(run.log);
    if (digest == run.statement.oplog_digest) return;
  }
  fail("{} is not the op-log that was signed: its digest is \"{}\", but the certificate has {}",
       run.oplog_path.string(), digest, quote_briefly(run.statement.oplog_digest));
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

// Gives the number of cases.
uint64_t check_probes(const RunStatement& statement) {
  if (statement.implementations.empty()) fail("the certificate names no implementation");
  const Routine needed = statement.width == 32 ? Routine::fx64 : Routine::fx128;
  uint64_t cases = 0;
  for (const ProbedImplementation& probed : statement.implementations) {
    bool covered = false;
    for (const auto& [recipe, answers_digest] : probed.probes) {
      const std::string_view routine = name_of(recipe.routine);
      if (recipe.seeded_cases < kRunProbeCases)
        fail("the probe of {} has {} seeded cases, but needs {}", routine, recipe.seeded_cases,
             kRunProbeCases);
      cases += case_count(recipe);
      if (cases > kProbeCases)
        throw Error(ErrorKind::limit,
                    fmt::format("the probes have more cases than the limit of {}", kProbeCases));
      if (run_probe(recipe, answer).answers_digest != answers_digest)
        fail("the answers to the probe of {} are wrong", routine);
      covered = covered || recipe.routine == needed;
    }
    if (!covered)
      fail("an implementation has no probe of {}, which width {} needs", name_of(needed), statement.width);
  }
  return cases;
}

void check_results(const RunStatement& statement, const Oplog& log, const VerifyOptions& options) {
  Results results;
  try {
    results = replay(log, statement.request, options.threads, options.max_work);
  } catch (const Error& error) {
    // A want of memory or of work leaves the claim unchecked. Any other fault shows that no such run took
    // place.
    if (error.kind == ErrorKind::memory || (error.kind == ErrorKind::limit && !error.op)) throw;
    fail("the replay gives no results: {}", error.what());
  }
  const ResultRecord replayed = record_results(log, statement.request, results);
  if (const auto difference = first_difference(statement.results, replayed)) fail("{}", *difference);
}

}  // namespace

VerifiedRun verify_run(const fs::path& certificate, const VerifyOptions& options) {
  VerifiedRun run = open_certificate(certificate, options.trusted);
  load_oplog(run, options.oplog ? std::vector{*options.oplog}
                                : oplogs_beside(certificate, run.statement.oplog_name));
  check_against_oplog(run.statement, run.log);
  run.probe_cases = check_probes(run.statement);
  check_results(run.statement, run.log, options);
  return run;
}

}  // namespace ketseal::verifier
