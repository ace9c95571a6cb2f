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
#include "oplog/any.h"
#include "verifier/cost.h"
#include "verifier/shot_files.h"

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
  // Replays only so many parts of a frames or temper certificate. With 0, all.
  uint64_t spot = 0;
  std::optional<ShotFiles> data;  // They must hold the shots of a frames certificate.
};

// Its signature, its probes and its consistency have been checked.
struct VerifiedConformance {
  ConformanceStatement statement;
  PublicKey signer;
  std::filesystem::path path;
  uint64_t probe_cases = 0;
};

// What is checked alike for every kind of op-log.
struct VerifiedProvenance {
  PublicKey signer;
  std::filesystem::path oplog_path;
  uint64_t probe_cases = 0;                      // Recomputed, over all distinct probes.
  std::vector<VerifiedConformance> conformance;  // Those that it cites, if they were required.
};

// A run whose signature, op-log digest, rounding bound, probes and results have all been checked.
struct VerifiedRun : VerifiedProvenance {
  RunStatement statement;
  Oplog log;
};

// The same for shots or samples. Unless it is complete(), the other parts and the totals are unchecked.
struct VerifiedBatch : VerifiedProvenance {
  BatchStatement statement;
  AnyOplog log;
  std::vector<uint64_t> parts;    // The numbers of those that were replayed.
  std::optional<ShotFiles> data;  // They hold exactly the shots that were signed.

  bool complete() const { return parts.size() == statement.parts.size(); }
  uint64_t replayed_items() const;
};

// Its signature and its consistency have been checked. The audit that it records may have failed.
struct VerifiedAudit {
  AuditStatement statement;
  PublicKey signer;
};

using Verified = std::variant<VerifiedRun, VerifiedBatch, VerifiedConformance, VerifiedAudit>;

// These throw a check error that names the first thing that fails. A file that is missing, malformed or past
// a limit gives the error of that kind. Options that only a run can meet fail any other kind.
Verified verify_certificate(const std::filesystem::path& certificate, const VerifyOptions& options);
VerifiedRun verify_run(const std::filesystem::path& certificate, const VerifyOptions& options);

}  // namespace ketseal::verifier
