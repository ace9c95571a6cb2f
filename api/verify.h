#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "verifier/verify.h"

namespace ketseal {

using verifier::VerifiedRun;

struct VerifyOptions {
  std::vector<std::filesystem::path> public_keys;  // One of them must have signed.
  std::optional<std::filesystem::path> oplog;      // By default it is beside the certificate.
  unsigned threads = 0;                            // With 0, one for each processor.
  uint64_t max_work = verifier::VerifyOptions().max_work;
};

// Checks the signature, then replays the op-log with the reference code and compares every result. Throws a
// check error that names the first thing that fails.
VerifiedRun verify(const std::filesystem::path& certificate, const VerifyOptions& options);

}  // namespace ketseal
