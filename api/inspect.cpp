#include "api/inspect.h"

#include <fmt/core.h>

#include <sstream>

#include "certs/envelope.h"
#include "oplog/bound.h"
#include "oplog/reader.h"
#include "support/error.h"
#include "support/files.h"
#include "verifier/archive.h"

namespace ketseal {
namespace {

InspectedOplog inspect_oplog(Oplog log) {
  InspectedOplog inspected = {std::move(log)};
  inspected.digest = oplog_digest(inspected.log);
  inspected.rounding_bound = rounding_bound(inspected.log);
  return inspected;
}

}  // namespace

std::variant<InspectedCertificate, InspectedOplog> inspect(const std::filesystem::path& path) {
  const std::string name = path.string();
  if (verifier::has_ending(name, ".oplog")) return inspect_oplog(read_oplog(path));
  if (verifier::has_ending(name, ".qasm")) {
    throw Error(
        ErrorKind::usage,
        fmt::format("found the circuit {}, expected a certificate or an op-log; `ketseal compile` makes one",
                    name));
  }
  const std::string text = read_file(path, kCertificateBytes);
  if (!verifier::has_ending(name, kCertificateEnding) && verifier::starts_like_oplog(text)) {
    std::istringstream lines(text);
    return inspect_oplog(read_oplog(lines, name));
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
