#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "support/files.h"
#include "support/passphrase.h"
#include "verifier/audit.h"

namespace ketseal {

using verifier::Examined;
using verifier::Histogram;

// A device that replays in place of the reference. open_engine() of api/audit_engine.h makes one.
struct AuditEngine {
  Implementation implementation;
  verifier::FastReplay replay;
  verifier::FastBatchReplay replay_batch;
};

struct AuditSigning {
  std::filesystem::path key;
  std::filesystem::path base;  // Of BASE.cert.json.
  Passphrase passphrase;
};

struct AuditReport;

// A file that is made from the result, such as a page for a browser.
struct AuditOutput {
  std::filesystem::path path;
  std::function<void(const Sink&, const AuditReport&)> write;
};

struct AuditOptions {
  std::vector<std::filesystem::path> public_keys;
  std::vector<std::filesystem::path> revoked_keys;
  Requirements requirements;
  unsigned threads = 0;                   // With 0, one for each processor.
  uint64_t max_work = uint64_t{1} << 40;  // For each certificate, in amplitudes visited.
  uint64_t max_memory = 0;                // In bytes. With 0, nine tenths of what is available.
  std::optional<AuditEngine> engine;
  std::optional<AuditSigning> signing;
  Overwrite overwrite = Overwrite::never;
  std::vector<AuditOutput> outputs;  // Written with the certificate, and before it: all of them or none.
  std::stop_token stop;              // A request ends the audit with a `stopped` error.
};

struct AuditReport {
  AuditStatement statement;  // The result, as it is signed. The audit passed if statement.passes().
  verifier::Audit details;
  std::optional<std::filesystem::path> certificate;
};

// Checks every *.cert.json below the folder. A certificate that fails is a finding, not an error, and a
// failed audit is signed like any other.
AuditReport audit(const std::filesystem::path& folder, const AuditOptions& options);

}  // namespace ketseal
