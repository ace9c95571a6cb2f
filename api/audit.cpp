#include "api/audit.h"

#include <fmt/core.h>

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

bool is_hex(std::string_view text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Three numbers with dots between them, and then perhaps a plus sign and a digest.
bool is_release(std::string_view text) {
  const size_t plus = text.find('+');
  if (plus != std::string_view::npos && !is_hex(text.substr(plus + 1), 12)) return false;
  text = text.substr(0, plus);
  for (const bool last : {false, false, true}) {
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789"));
    if (number.empty() || (number.size() > 1 && number.front() == '0')) return false;
    text.remove_prefix(number.size());
    if (!last && !text.starts_with('.')) return false;
    if (!last) text.remove_prefix(1);
  }
  return text.empty();
}

// A mistyped entry would match nothing, and so let through what it was meant to stop.
void check_requirements(const Requirements& requirements) {
  const auto refuse = [](std::string_view found, std::string_view expected) {
    throw Error(ErrorKind::usage, fmt::format("found {}, expected {}", quote_briefly(found), expected));
  };
  for (const std::string& id : requirements.withdrawn_implementations) {
    if (!is_hex(id, 64)) refuse(id, "an implementation id of 64 lower-case hex digits");
  }
  for (const std::string& release : requirements.withdrawn_releases) {
    if (!is_release(release)) refuse(release, "a release, such as 0.1.0 or 0.1.0+1f2e3d4c5b6a");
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
                    .threads = options.threads != 0 ? options.threads : default_threads(),
                    .stop = options.stop}};
  for (const fs::path& path : options.public_keys) checks.policy.trusted.push_back(load_public_key(path));
  for (const fs::path& path : options.revoked_keys) checks.policy.revoked.push_back(load_public_key(path));
  if (options.engine) {
    checks.engine = options.engine->replay;
    checks.batch_engine = options.engine->replay_batch;
  }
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

std::string sign_audit(const AuditStatement& statement, const PrivateKey& key) {
  const std::string json = to_json(statement);
  parse_statement(json, "the audit's certificate");  // Refuses a list that is past a reader's limits.
  return seal(json, key);
}

void check_files(const fs::path& folder, const AuditOptions& options,
                 const std::optional<fs::path>& certificate) {
  std::vector<OutputFile> outputs;
  for (const AuditOutput& output : options.outputs) outputs.push_back({output.path});
  if (certificate) outputs.push_back({*certificate});
  std::vector<fs::path> keys = options.public_keys;
  keys.insert(keys.end(), options.revoked_keys.begin(), options.revoked_keys.end());
  if (options.signing) keys.push_back(options.signing->key);
  check_outputs(outputs, keys, options.overwrite);
  for (const OutputFile& output : outputs) check_not_diverted(output.path, folder);
}

}  // namespace

AuditReport audit(const fs::path& folder, const AuditOptions& options) {
  const verifier::AuditOptions checks = checks_for(options);
  AuditReport report;
  if (options.signing) report.certificate = with_suffix(options.signing->base, kCertificateEnding);
  check_files(folder, options, report.certificate);
  std::optional<PrivateKey> key;
  if (options.signing) key = load_private_key(options.signing->key, options.signing->passphrase);
  report.details = verifier::audit_folder(folder, checks);
  report.statement = state_result(folder, checks.policy, report.details);
  if (options.engine) report.statement.engine = options.engine->implementation;

  check_files(folder, options, report.certificate);  // An audit can take hours.
  Drafts drafts(options.overwrite);
  for (const AuditOutput& output : options.outputs)
    drafts.write({output.path, [&](const Sink& sink) { output.write(sink, report); }});
  if (key && report.certificate)
    drafts.write({*report.certificate, [&](const Sink& sink) { sink(sign_audit(report.statement, *key)); }});
  drafts.publish();
  return report;
}

}  // namespace ketseal
