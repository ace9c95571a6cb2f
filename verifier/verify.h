#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "certs/keys.h"
#include "certs/run_statement.h"
#include "oplog/oplog.h"

namespace ketseal::verifier {

struct VerifyOptions {
  std::vector<PublicKey> trusted;
  // By default it is beside the certificate: BASE.oplog for BASE.cert.json, or else under the subject's name.
  std::optional<std::filesystem::path> oplog;
  unsigned threads = 1;
  // The most work to spend on the replay, counted in amplitudes visited. More is a limit error.
  uint64_t max_work = uint64_t{1} << 46;
};

// A run whose signature, op-log digest, rounding bound, probes and results have all been checked.
struct VerifiedRun {
  RunStatement statement;
  PublicKey signer;
  std::filesystem::path oplog_path;
  Oplog log;
  uint64_t probe_cases = 0;  // Recomputed, over all probes.
};

// Throws a check error that names the first thing that fails. A file that is missing, malformed or past a
// limit gives the error of that kind.
VerifiedRun verify_run(const std::filesystem::path& certificate, const VerifyOptions& options);

}  // namespace ketseal::verifier
