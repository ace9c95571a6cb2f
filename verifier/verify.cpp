#include "verifier/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "certs/envelope.h"
#include "oplog/reader.h"
#include "support/error.h"
#include "support/json.h"
#include "verifier/archive.h"
#include "verifier/checks.h"
#include "verifier/conformance.h"
#include "verifier/probes.h"

namespace ketseal::verifier {
namespace {

namespace fs = std::filesystem;

struct Opened {
  fs::path path;
  PublicKey signer;
  Statement statement;
};

// Reads the statement only once a trusted key is known to have signed it.
Opened open_certificate(const fs::path& path, const Envelope& envelope, const VerifyOptions& options) {
  const std::optional<PublicKey> signer = find_signer(envelope, options.trusted);
  if (!signer) {
    throw Error(
        ErrorKind::check,
        fmt::format("{} has no valid signature by a trusted key: another key signed it, or it was altered",
                    path.string()));
  }
  return {path, *signer, parse_statement(envelope.statement, path.string() + " (payload)")};
}

template <class Kind>
Kind take_statement(Opened& opened, std::string_view kind) {
  if (auto* statement = std::get_if<Kind>(&opened.statement)) return std::move(*statement);
  throw Error(ErrorKind::check,
              fmt::format("{} is a certificate of the kind \"{}\", but must be of the kind \"{}\"",
                          opened.path.string(), kind_of(opened.statement), kind));
}

Allowance allowance_of(const VerifyOptions& options) {
  return {.work = options.max_work, .threads = options.threads, .stop = options.stop};
}

// The regular files in the certificate's own folder that may be its op-log. A link may not lead elsewhere.
std::vector<fs::path> oplogs_beside(const fs::path& certificate, const std::string& subject_name) {
  const fs::path folder = certificate.parent_path();
  const std::string name = certificate.filename().string();
  std::vector<fs::path> paths;
  if (has_ending(name, kCertificateEnding))
    paths.push_back(folder / (name.substr(0, name.size() - kCertificateEnding.size()) + ".oplog"));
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
  throw Error(
      ErrorKind::check,
      fmt::format("{} is not the op-log that was signed: its digest is \"{}\", but the certificate has {}",
                  run.oplog_path.string(), digest, quote_briefly(run.statement.oplog_digest)));
}

VerifiedConformance verify_conformance(Opened opened, const VerifyOptions& options) {
  VerifiedConformance verified = {take_statement<ConformanceStatement>(opened, "conformance"), opened.signer,
                                  opened.path};
  verified.probe_cases = check_conformance(verified.statement, allowance_of(options));
  return verified;
}

// Files that cannot be read are other certificates' trouble.
Opened open_cited(const fs::path& citing, const std::string& digest, const VerifyOptions& options) {
  for (const fs::path& path : options.conformance) {
    const Envelope envelope = load_envelope(path);
    if (statement_digest(envelope) == digest) return open_certificate(path, envelope, options);
  }
  if (!options.conformance.empty()) {
    throw Error(ErrorKind::check, fmt::format("{} is not the conformance certificate that the run cites",
                                              options.conformance.front().string()));
  }

  Archive beside = list_archive(citing.parent_path() / ".", 0);
  const std::string likely_name = conformance_copy_name(digest);
  std::stable_partition(beside.certificates.begin(), beside.certificates.end(),
                        [&](const ArchiveFile& file) { return file.path == likely_name; });
  std::optional<Error> failure;
  for (const ArchiveFile& file : beside.certificates) {
    try {
      const Envelope envelope = read_listed_envelope(beside, file, {});
      if (statement_digest(envelope) == digest)
        return open_certificate(citing.parent_path() / file.path, envelope, options);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::check) failure = error;
    }
  }
  throw failure.value_or(Error(
      ErrorKind::check, fmt::format("the conformance certificate that the run cites, {}, is not beside {}",
                                    digest, citing.string())));
}

// The steps of specs/certificate.md, cheapest first.
VerifiedRun verify_opened_run(Opened opened, const VerifyOptions& options) {
  VerifiedRun run = {take_statement<RunStatement>(opened, "run"), opened.signer};
  const RunStatement& statement = run.statement;
  load_oplog(run,
             options.oplog ? std::vector{*options.oplog} : oplogs_beside(opened.path, statement.oplog_name));
  check_against_oplog(statement, run.log);
  run.probe_cases = check_probes(distinct_probes(statement.implementations, needed_routine(statement)),
                                 allowance_of(options));
  if (options.require_conformance) {
    check_citations(statement, [&](const std::string& digest) {
      return run.conformance
          .emplace_back(verify_conformance(open_cited(opened.path, digest, options), options))
          .statement;
    });
  }
  check_results(statement, run.log, allowance_of(options), {}, options.spread);
  return run;
}

}  // namespace

Verified verify_certificate(const fs::path& certificate, const VerifyOptions& options) {
  Opened opened = open_certificate(certificate, load_envelope(certificate), options);
  if (std::holds_alternative<RunStatement>(opened.statement) || options.oplog || options.require_conformance)
    return verify_opened_run(std::move(opened), options);
  if (auto* audit = std::get_if<AuditStatement>(&opened.statement))
    return VerifiedAudit{std::move(*audit), opened.signer};
  return verify_conformance(std::move(opened), options);
}

VerifiedRun verify_run(const fs::path& certificate, const VerifyOptions& options) {
  return verify_opened_run(open_certificate(certificate, load_envelope(certificate), options), options);
}

}  // namespace ketseal::verifier
