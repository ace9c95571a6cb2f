#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "conformance/answer.h"
#include "support/files.h"
#include "support/junit.h"

// Tests another implementation, through specs/protocol.md.
namespace ketseal {

struct ConformOptions {
  // With one, the cases are the standard gates and the answers are floats. Otherwise they are the vectors.
  std::optional<double> tolerance;
  double timeout = 30;                         // In seconds, for each line of a command.
  std::optional<std::filesystem::path> junit;  // A report, which may replace an earlier one.
  Overwrite overwrite =
      Overwrite::never;  // For any other file that is in its way, or in that of the requests.
};

struct ConformResult {
  JunitCase check;
  std::optional<conformance::Difference> difference;
};

struct ConformReport {
  std::string implementation;  // The name that it gave.
  std::vector<ConformResult> results;

  uint64_t count(JunitCase::Result result) const;
  // Whether some case passed and none failed.
  bool conforms() const;
};

// Starts the command, and again after it has crashed, hung or broken the protocol. Throws a check error if it
// does not even declare itself.
ConformReport conform_by_command(const std::vector<std::string>& command, const ConformOptions& options);

// The same through files: one of requests, whose number is returned, and one of the answers to them.
uint64_t export_requests(const std::filesystem::path& path, const ConformOptions& options);
ConformReport conform_by_file(const std::filesystem::path& path, const ConformOptions& options);

}  // namespace ketseal
