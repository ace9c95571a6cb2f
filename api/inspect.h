#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "certs/statement.h"
#include "oplog/any.h"
#include "verifier/claims.h"

namespace ketseal {

// Nothing here is verified: anyone could have written it.
struct InspectedCertificate {
  Statement statement;
  std::string digest;                // Of the statement, by which others cite it.
  std::vector<std::string> key_ids;  // The keys that it says have signed it.
  verifier::Histogram histogram;     // Of a run.
  std::vector<double> expectations;  // One for each of its observables; NaN if the sums do not fit it.
};

struct InspectedOplog {
  AnyOplog log;
  std::string digest;
  double rounding_bound = 0;  // Of a state-vector op-log. The other kinds do not round.
};

// Reads a certificate of any kind, or an op-log, whatever the file is called.
std::variant<InspectedCertificate, InspectedOplog> inspect(const std::filesystem::path& path);

}  // namespace ketseal
