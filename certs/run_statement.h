#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "certs/provenance.h"
#include "oplog/job.h"
#include "oplog/oplog.h"

// What a run certificate says: specs/certificate.md in C++.
namespace ketseal {

constexpr std::string_view kStatementType = "https://in-toto.io/Statement/v1";
constexpr std::string_view kRunPredicateType = "urn:ketseal:run:1";
// The seeded cases that each probe of a run needs.
constexpr uint64_t kRunProbeCases = 4096;
// With more distinct outcomes than this, a certificate holds only the digest of the counts.
constexpr size_t kListedCounts = 65536;
constexpr size_t kCitations = 16;

// The SHA-256 of the canonical bytes, in hex.
std::string oplog_digest(const Oplog& log);

bool seed_matters(const Oplog& log, const Request& request);

struct ErrorBound {
  double rounding = 0;
  double translation = 0;  // The compiler's claim; 0 without a source.
  double total = 0;
};

// Results as a certificate has them. Strings of digits are exact integers.
struct ResultRecord {
  struct Likely {
    std::string key;
    std::string weight;
    friend bool operator==(const Likely&, const Likely&) = default;
  };
  struct Sums {
    std::vector<std::string> term_sums;  // Of a static op-log.
    std::string sum;                     // Of a dynamic one, and otherwise empty.
    std::string sum_of_squares;
    friend bool operator==(const Sums&, const Sums&) = default;
  };

  std::string state_digest;
  std::string weight;
  std::vector<Fixed> amplitudes;
  std::vector<Likely> likely;
  std::vector<std::pair<std::string, uint64_t>> counts;  // By rising key; empty past kListedCounts.
  std::string counts_digest;                             // Empty without shots.
  std::string memory_digest;                             // Empty unless the order of shots was asked for.
  std::vector<Sums> expectations;
  friend bool operator==(const ResultRecord&, const ResultRecord&) = default;
};

ResultRecord record_results(const Oplog& log, const Request& request, const Results& results);

// Such as `state_digest is "ab...", but replay gives "cd..."`; nothing if the two agree in every field.
std::optional<std::string> first_difference(const ResultRecord& claimed, const ResultRecord& replayed);

struct RunStatement : Provenance {
  uint32_t width = 32;
  ErrorBound error_bound;
  Request request;
  bool seeded = false;  // The seed is left out unless it matters.
  ResultRecord results;
};

// What each of its implementations must have probed.
inline Routine needed_routine(const RunStatement& statement) {
  return statement.width == 32 ? Routine::fx64 : Routine::fx128;
}

// What a cited certificate's copy is called, which all runs in one folder share.
std::string conformance_copy_name(std::string_view digest);

// The statement of a run, lacking only `oplog_name`, `implementations` and `source`.
RunStatement describe_run(const Oplog& log, const Request& request, const Results& results,
                          double translation_bound);

// The in-toto Statement, which seal() signs.
std::string to_json(const RunStatement& statement);
// Throws an input error, with its position in `name`, at another predicate type or an unknown field.
RunStatement parse_run_statement(std::string_view json, const std::string& name);

}  // namespace ketseal
