#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <vector>

#include "verifier/verify.h"

namespace ketseal {

using verifier::ShotFile;
using verifier::ShotFiles;
using verifier::Verified;
using verifier::VerifiedAudit;
using verifier::VerifiedBatch;
using verifier::VerifiedConformance;
using verifier::VerifiedProvenance;
using verifier::VerifiedRun;

struct VerifyOptions {
  std::vector<std::filesystem::path> public_keys;  // One of them must have signed.
  std::optional<std::filesystem::path> oplog;      // By default it is beside the certificate.
  unsigned threads = 0;                            // With 0, one for each processor.
  uint64_t max_work = verifier::VerifyOptions().max_work;
  // The run must cite a conformance certificate that verifies and is about what ran.
  bool require_conformance = false;
  // The cited certificates, which are then required. By default they are beside the run's.
  std::vector<std::filesystem::path> conformance;
  std::stop_token stop;  // A request ends the check with a `stopped` error.
  verifier::SpreadReplay spread;
  // Replays only so many parts of a frames or temper certificate, chosen at random. With 0, all.
  uint64_t spot = 0;
  std::optional<ShotFiles> data;  // They must hold the shots of a frames certificate.
};

// Checks a state-vector run's signature, then replays the op-log with the reference code and compares every
// result. Throws a check error that names the first thing that fails.
VerifiedRun verify(const std::filesystem::path& certificate, const VerifyOptions& options);

// The same for a certificate of any kind.
Verified verify_any(const std::filesystem::path& certificate, const VerifyOptions& options);

}  // namespace ketseal
