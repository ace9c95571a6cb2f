#include "api/verify.h"

#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {

VerifiedRun verify(const std::filesystem::path& certificate, const VerifyOptions& options) {
  if (options.public_keys.empty()) throw Error(ErrorKind::usage, "verifying needs a public key to trust");
  verifier::VerifyOptions checks{.oplog = options.oplog,
                                 .threads = options.threads != 0 ? options.threads : default_threads(),
                                 .max_work = options.max_work};
  for (const std::filesystem::path& path : options.public_keys)
    checks.trusted.push_back(load_public_key(path));
  return verifier::verify_run(certificate, checks);
}

}  // namespace ketseal
