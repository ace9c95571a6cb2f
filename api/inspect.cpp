#include "api/inspect.h"

#include <fmt/core.h>

#include <sstream>

#include "certs/envelope.h"
#include "oplog/bound.h"
#include "support/error.h"
#include "support/files.h"
#include "verifier/archive.h"
#include "verifier/checks.h"

namespace ketseal {
namespace {

InspectedOplog inspect_oplog(AnyOplog log) {
  InspectedOplog inspected = {std::move(log)};
  inspected.digest = verifier::any_oplog_digest(inspected.log);
  if (const auto* gates = std::get_if<Oplog>(&inspected.log))
    inspected.rounding_bound = rounding_bound(*gates);
  return inspected;
}

}  // namespace

std::variant<InspectedCertificate, InspectedOplog> inspect(const std::filesystem::path& path) {
  const std::string name = path.string();
  if (verifier::has_ending(name, ".oplog")) return inspect_oplog(read_any_oplog(path));
  if (verifier::has_ending(name, ".qasm") || verifier::has_ending(name, ".stim")) {
    throw Error(
        ErrorKind::usage,
        fmt::format("found the circuit {}, expected a certificate or an op-log; `ketseal compile` makes one",
                    name));
  }
  const std::string text = read_file(path, kCertificateBytes);
  if (!verifier::has_ending(name, kCertificateEnding) && verifier::starts_like_oplog(text)) {
    std::istringstream lines(text);
    return inspect_oplog(read_any_oplog(lines, name));
  }
  const Envelope envelope = parse_envelope(text, name);
  InspectedCertificate inspected = {parse_statement(envelope.statement, name + " (payload)"),
                                    statement_digest(envelope), envelope.key_ids};
  if (const auto* run = std::get_if<RunStatement>(&inspected.statement)) {
    inspected.histogram = verifier::histogram_of(*run);
    for (size_t k = 0; k < run->request.observables.size(); ++k)
      inspected.expectations.push_back(verifier::expectation_of(*run, k));
  }
  return inspected;
}

}  // namespace ketseal
