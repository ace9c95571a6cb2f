#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "certs/keys.h"
#include "certs/statement.h"
#include "oplog/oplog.h"
#include "verifier/cost.h"

namespace ketseal::verifier {

struct VerifyOptions {
  std::vector<PublicKey> trusted;
  // By default it is beside the certificate: BASE.oplog for BASE.cert.json, or else under the subject's name.
  std::optional<std::filesystem::path> oplog;
  unsigned threads = 1;
  // The most work to spend on the replay, counted in amplitudes visited. More is a limit error.
  uint64_t max_work = uint64_t{1} << 46;
  // The run must cite a conformance certificate that verifies and is about what ran.
  bool require_conformance = false;
  // Where to look for it. By default it is any certificate in the run's own folder.
  std::vector<std::filesystem::path> conformance;
  std::stop_token stop;  // A request ends the check with a `stopped` error.
  SpreadReplay spread;
};

// Its signature, its probes and its consistency have been checked.
struct VerifiedConformance {
  ConformanceStatement statement;
  PublicKey signer;
  std::filesystem::path path;
  uint64_t probe_cases = 0;
};

// A run whose signature, op-log digest, rounding bound, probes and results have all been checked.
struct VerifiedRun {
  RunStatement statement;
  PublicKey signer;
  std::filesystem::path oplog_path;
  Oplog log;
  uint64_t probe_cases = 0;                      // Recomputed, over all probes.
  std::vector<VerifiedConformance> conformance;  // Those that it cites, if they were required.
};

// Its signature and its consistency have been checked. The audit that it records may have failed.
struct VerifiedAudit {
  AuditStatement statement;
  PublicKey signer;
};

using Verified = std::variant<VerifiedRun, VerifiedConformance, VerifiedAudit>;

// These throw a check error that names the first thing that fails. A file that is missing, malformed or past
// a limit gives the error of that kind. Options that only a run can meet fail any other kind.
Verified verify_certificate(const std::filesystem::path& certificate, const VerifyOptions& options);
VerifiedRun verify_run(const std::filesystem::path& certificate, const VerifyOptions& options);

}  // namespace ketseal::verifier
