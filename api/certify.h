#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "api/devices.h"
#include "conformance/suite.h"
#include "support/files.h"
#include "support/passphrase.h"

namespace ketseal {

using conformance::PartReport;

struct CertifyOptions {
  std::filesystem::path key;
  Passphrase passphrase;
  std::filesystem::path base;                  // Of BASE.cert.json, and of the op-log that a failure leaves.
  std::optional<std::filesystem::path> junit;  // A report.
  std::optional<uint64_t> seed;                // By default the system draws one.
  bool require_hardware = false;               // Refuses any device but a GPU.
  Overwrite overwrite = Overwrite::never;
  DeviceOptions device;  // Here "auto" is a hardware GPU if there is one, and otherwise the CPU.
  std::function<void(const PartReport&)> part_ended = [](const PartReport&) {};
};

struct Certification {
  conformance::SuiteReport report;
  std::string device;                                // What --device takes.
  std::optional<std::filesystem::path> certificate;  // Only if nothing failed.
  std::optional<std::filesystem::path> failing_oplog;
};

// The device, with the settings and the mutants that the suite has for it.
conformance::Target target_for(const DeviceOptions& options);

// Runs the conformance suite. A failure is reported and not thrown, and then nothing is signed.
[[nodiscard]] Certification certify(const CertifyOptions& options);
[[nodiscard]] Certification certify(const conformance::Target& target, const CertifyOptions& options);

}  // namespace ketseal
