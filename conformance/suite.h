#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "certs/conformance_statement.h"
#include "conformance/shrink.h"
#include "conformance/target.h"
#include "support/junit.h"

// The conformance suite of specs/conformance.md, on one device. It stops at its first failure.
namespace ketseal::conformance {

struct PartReport {
  PassedPart passed;
  double seconds = 0;
  bool failed = false;
  std::string skipped;  // Why it could not run, if so. The certificate then leaves it out.
};

struct SuiteFailure {
  std::string message;
  std::string setting;
  std::optional<Trial> smallest;   // Nothing if no op-log shows it.
  std::optional<BatchCase> batch;  // In its place, for a frames or a temper op-log.
};

struct SuiteReport {
  ConformanceStatement statement;  // It lacks the release, and is whole only if nothing failed.
  std::vector<PartReport> parts;
  std::vector<JunitCase>
      checks;  // One for each case, probe and mutant. A mutant's message says what caught it.
  std::optional<SuiteFailure> failure;
};

struct SuiteOptions {
  uint64_t seed = 0;
  unsigned threads = 1;
  std::function<void(const PartReport&)> part_ended = [](const PartReport&) {};
};

// A wrong answer, a guard that fires and a mutant that survives are failures. Other errors are thrown.
SuiteReport run_suite(const Target& target, const SuiteOptions& options);

}  // namespace ketseal::conformance
