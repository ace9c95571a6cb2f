#include "api/verify.h"

#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

verifier::VerifyOptions checks_for(const VerifyOptions& options) {
  if (options.public_keys.empty()) throw Error(ErrorKind::usage, "verifying needs a public key to trust");
  verifier::VerifyOptions checks{
      .oplog = options.oplog,
      .threads = options.threads != 0 ? options.threads : default_threads(),
      .max_work = options.max_work,
      .require_conformance = options.require_conformance || !options.conformance.empty(),
      .conformance = options.conformance,
      .stop = options.stop,
      .spread = options.spread,
      .spot = options.spot,
      .data = options.data};
  for (const std::filesystem::path& path : options.public_keys)
    checks.trusted.push_back(load_public_key(path));
  return checks;
}

}  // namespace

VerifiedRun verify(const std::filesystem::path& certificate, const VerifyOptions& options) {
  return verifier::verify_run(certificate, checks_for(options));
}

Verified verify_any(const std::filesystem::path& certificate, const VerifyOptions& options) {
  return verifier::verify_certificate(certificate, checks_for(options));
}

}  // namespace ketseal
