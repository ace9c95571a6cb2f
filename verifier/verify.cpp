#include "verifier/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "certs/envelope.h"
#include "support/error.h"
#include "support/json.h"
#include "verifier/archive.h"
#include "verifier/batch.h"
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

AnyOplog load_oplog(VerifiedProvenance& verified, const Provenance& claims, const fs::path& certificate,
                    const VerifyOptions& options) {
  std::string digest;
  for (const fs::path& path :
       options.oplog ? std::vector{*options.oplog} : oplogs_beside(certificate, claims.oplog_name)) {
    verified.oplog_path = path;
    AnyOplog log = read_any_oplog(path);
    digest = any_oplog_digest(log);
    if (digest == claims.oplog_digest) return log;
  }
  throw Error(
      ErrorKind::check,
      fmt::format("{} is not the op-log that was signed: its digest is \"{}\", but the certificate has {}",
                  verified.oplog_path.string(), digest, quote_briefly(claims.oplog_digest)));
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

void check_implementations(VerifiedProvenance& verified, const Provenance& claims, Routine needed,
                           const fs::path& certificate, const VerifyOptions& options) {
  verified.probe_cases = check_probes(distinct_probes(claims.implementations, needed), allowance_of(options));
  if (!options.require_conformance) return;
  check_citations(claims, [&](const std::string& digest) {
    return verified.conformance
        .emplace_back(verify_conformance(open_cited(certificate, digest, options), options))
        .statement;
  });
}

// The steps of specs/certificate.md, cheapest first.
VerifiedRun verify_opened_run(Opened opened, const VerifyOptions& options) {
  VerifiedRun run = {{opened.signer}, take_statement<RunStatement>(opened, "run")};
  const RunStatement& statement = run.statement;
  run.log = take_state_vector(load_oplog(run, statement, opened.path, options));
  check_against_oplog(statement, run.log);
  check_implementations(run, statement, needed_routine(statement), opened.path, options);
  check_results(statement, run.log, allowance_of(options), {}, options.spread);
  return run;
}

VerifiedBatch verify_batch(Opened opened, const VerifyOptions& options) {
  VerifiedBatch run = {{opened.signer}, std::get<BatchStatement>(std::move(opened.statement))};
  const BatchStatement& statement = run.statement;
  run.log = load_oplog(run, statement, opened.path, options);
  check_against_oplog(statement, run.log);
  check_implementations(run, statement, needed_routine(statement), opened.path, options);
  if (options.data) check_shot_files(statement, *options.data, allowance_of(options));
  run.data = options.data;
  run.parts = choose_parts(statement, options.spot != 0 ? options.spot : kMostParts);
  check_parts(statement, run.log, run.parts, allowance_of(options));
  return run;
}

Opened open_for(const fs::path& certificate, const VerifyOptions& options) {
  Opened opened = open_certificate(certificate, load_envelope(certificate), options);
  const std::string_view kind = kind_of(opened.statement);
  const auto refuse = [&](std::string_view rule) {
    throw Error(ErrorKind::usage, fmt::format(R"({} is a certificate of the kind "{}", and {})",
                                              certificate.string(), kind, rule));
  };
  if (options.data && kind != "frames") refuse("--data needs one from `sample` or `detect`");
  if (options.spot != 0 && !std::holds_alternative<BatchStatement>(opened.statement))
    refuse("--spot needs one from `sample`, `detect` or `temper`");
  return opened;
}

}  // namespace

uint64_t VerifiedBatch::replayed_items() const {
  uint64_t count = 0;
  for (const uint64_t number : parts) count += statement.part(number).count;
  return count;
}

Verified verify_certificate(const fs::path& certificate, const VerifyOptions& options) {
  Opened opened = open_for(certificate, options);
  if (std::holds_alternative<BatchStatement>(opened.statement))
    return verify_batch(std::move(opened), options);
  if (std::holds_alternative<RunStatement>(opened.statement) || options.oplog || options.require_conformance)
    return verify_opened_run(std::move(opened), options);
  if (auto* audit = std::get_if<AuditStatement>(&opened.statement))
    return VerifiedAudit{std::move(*audit), opened.signer};
  return verify_conformance(std::move(opened), options);
}

VerifiedRun verify_run(const fs::path& certificate, const VerifyOptions& options) {
  return verify_opened_run(open_for(certificate, options), options);
}

}  // namespace ketseal::verifier
