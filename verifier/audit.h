#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "certs/keys.h"
#include "certs/statement.h"
#include "verifier/batch.h"
#include "verifier/checks.h"
#include "verifier/claims.h"

namespace ketseal::verifier {

struct Policy {
  std::vector<PublicKey> trusted;
  std::vector<PublicKey> revoked;  // A key in both lists is revoked.
  Requirements requirements;
};

struct AuditOptions {
  Policy policy;
  // Work for each certificate, and memory and threads for the whole audit.
  Allowance allowance;
  FastReplay engine;             // Never called by two threads at once.
  FastBatchReplay batch_engine;  // Set together with that, and called like it.
};

// A certificate as the audit found it. What it claims is to be believed only if it passed.
struct Examined : Finding {
  std::string reason;  // Why `replayed` is not yes.
  std::string signer;  // A fingerprint: of the key that signed, or else the one that the file names.
  std::optional<Statement> statement;  // Without its probes, and without a run's lists of results.
  Histogram histogram;
  std::string oplog;  // The path of a run's op-log, if it was found, and then its size.
  OplogSize size;

  // Null unless its statement is of this kind.
  template <class Kind>
  const Kind* says() const {
    return statement ? std::get_if<Kind>(&*statement) : nullptr;
  }
  const Provenance* provenance() const { return statement ? provenance_of(*statement) : nullptr; }
};

struct Remark {
  std::string path;
  std::string text;
};

// A required device, and the conformance certificate that meets the requirement.
struct DeviceMet {
  std::string name;
  std::string device;
  std::string path;
};

struct Audit {
  std::vector<Examined> certificates;  // By path.
  std::vector<Remark> uncovered;      // Op-logs that no certificate names, each with its fault if it has one.
  std::vector<Remark> skipped;        // Links, pipes and devices, other than those named as certificates.
  std::vector<std::string> problems;  // Of the archive as a whole.
  std::string common_build;           // On which all required devices passed.
  std::vector<DeviceMet> devices_met;  // On that build.
  std::vector<Remark> remarks;         // On certificates. They fail nothing.
  uint64_t replays = 0;                // Distinct runs that were replayed to the end.
};

// Goes on past any bad file. Throws only if the folder cannot be listed, at a fault of the engine, or
// when asked to stop.
Audit audit_folder(const std::filesystem::path& folder, const AuditOptions& options);

}  // namespace ketseal::verifier
