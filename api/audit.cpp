#include "api/audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/outputs.h"
#include "api/version.h"
#include "certs/envelope.h"
#include "support/error.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

// A mistyped entry would match nothing, and so let through what it was meant to stop.
void check_requirements(const Requirements& requirements) {
  const auto refuse = [](std::string_view found, std::string_view expected) {
    throw Error(ErrorKind::usage, fmt::format("found {}, expected {}", quote_briefly(found), expected));
  };
  for (const std::string& id : requirements.withdrawn_implementations) {
    if (id.size() != 64 || id.find_first_not_of("0123456789abcdef") != std::string::npos)
      refuse(id, "an implementation id of 64 lower-case hex digits");
  }
  for (const std::string& release : requirements.withdrawn_releases) {
    if (release.find_first_of("0123456789") != 0 || std::ranges::count(release, '.') < 2)
      refuse(release, "a release, such as 0.1.0 or 0.1.0+1f2e3d4c5b6a");
  }
  for (const std::string& device : requirements.devices) {
    if (device.empty()) refuse(device, "a device's name");
  }
}

verifier::AuditOptions checks_for(const AuditOptions& options) {
  if (options.public_keys.empty()) throw Error(ErrorKind::usage, "an audit needs a public key to trust");
  check_requirements(options.requirements);
  verifier::AuditOptions checks = {
      .policy = {.requirements = options.requirements},
      .allowance = {.work = options.max_work,
                    .memory = options.max_memory != 0 ? options.max_memory : available_memory() / 10 * 9,
                    .threads = options.threads != 0 ? options.threads : default_threads()}};
  for (const fs::path& path : options.public_keys) checks.policy.trusted.push_back(load_public_key(path));
  for (const fs::path& path : options.revoked_keys) checks.policy.revoked.push_back(load_public_key(path));
  if (options.engine) checks.engine = options.engine->replay;
  return checks;
}

AuditStatement state_result(const fs::path& folder, const verifier::Policy& policy,
                            const verifier::Audit& found) {
  AuditStatement statement = {.folder = fs::canonical(folder).filename(),
                              .release = std::string(version()),
                              .requirements = policy.requirements,
                              .findings = {found.certificates.begin(), found.certificates.end()},
                              .problems = found.problems};
  for (const PublicKey& key : policy.trusted) statement.trusted.push_back(fingerprint(key));
  for (const PublicKey& key : policy.revoked) statement.revoked.push_back(fingerprint(key));
  for (const verifier::Remark& oplog : found.uncovered) statement.uncovered_oplogs.push_back(oplog.path);
  return statement;
}

void sign_audit(const AuditStatement& statement, const PrivateKey& key, const fs::path& path,
                Overwrite overwrite) {
  const std::string json = to_json(statement);
  parse_statement(json, "the audit's certificate");  // Refuses a list that is past a reader's limits.
  const std::string certificate = seal(json, key);
  write_files({{path, [&](const Sink& sink) { sink(certificate); }}}, overwrite);
}

}  // namespace

AuditReport audit(const fs::path& folder, const AuditOptions& options) {
  const verifier::AuditOptions checks = checks_for(options);
  AuditReport report;
  std::optional<PrivateKey> key;
  if (options.signing) {
    report.certificate = with_suffix(options.signing->base, kCertificateEnding);
    check_outputs({{*report.certificate}}, {options.signing->key}, options.overwrite);
    key = load_private_key(options.signing->key, options.signing->passphrase);
  }
  report.details = verifier::audit_folder(folder, checks);
  report.statement = state_result(folder, checks.policy, report.details);
  if (options.engine) report.statement.engine = options.engine->implementation;
  if (key && report.certificate) sign_audit(report.statement, *key, *report.certificate, options.overwrite);
  return report;
}

}  // namespace ketseal
