#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "certs/implementation.h"
#include "certs/run_statement.h"

// What a conformance certificate says: specs/conformance.md in C++.
namespace ketseal {

constexpr std::string_view kConformancePredicateType = "urn:ketseal:conformance:1";
constexpr std::string_view kConformanceSubject = "ketseal-build";
// The seeded cases that its probe of fx64 needs.
constexpr uint64_t kConformanceProbeCases = uint64_t{1} << 24;

// A part of the suite, all of whose cases passed.
struct PassedPart {
  std::string name;
  uint64_t cases = 0;
  uint64_t runs = 0;  // A case runs once in each setting of the device.
};

struct MutantScore {
  uint64_t total = 0;
  uint64_t caught = 0;
};

// Its subject is the build id of `probed`.
struct ConformanceStatement {
  ProbedImplementation probed;  // As a run with default options uses it.
  std::string release;          // Of the program that ran the suite.
  std::string suite_digest;
  std::string proof_digest;
  uint64_t seed = 0;  // Of the random op-logs and of the probes.
  std::vector<PassedPart> parts;
  std::string answers_digest;  // Of the answers to the op-logs: one suite and seed give one on every device.
  MutantScore mutants;
};

// The in-toto Statement, which seal() signs.
std::string to_json(const ConformanceStatement& statement);
// Throws an input error, with its position in `name`, at another predicate type or an unknown field.
ConformanceStatement parse_conformance_statement(std::string_view json, const std::string& name);

// Such as `its driver is "a", not "b"`; nothing if the statement is about this build, device and driver.
std::optional<std::string> first_mismatch(const ConformanceStatement& statement, const Implementation& used);

}  // namespace ketseal
