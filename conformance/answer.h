#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "certs/run_statement.h"
#include "oplog/job.h"
#include "oplog/oplog.h"

// What an implementation makes of an op-log, and how two answers differ.
namespace ketseal::conformance {

// Besides the faults of specs/conformance.md: a guard fired, or a command broke the protocol.
constexpr std::string_view kNoAnswer = "no answer";

struct Answer {
  std::string fault;           // Empty if there are results.
  std::optional<uint64_t> op;  // Of the fault.
  std::string reason;          // Why there is no answer.
  ResultRecord results;
  std::vector<std::string> keys;  // Shot by shot.
  std::vector<std::byte> state;   // As the digest covers it. Empty unless it was asked for.
};

enum class Detail { results, state };

// An implementation under test, or the reference.
using Subject = std::function<Answer(const Oplog&, const Request&, Detail)>;

// With shots, it asks for every kind of result. Without, only for the state's digest and weight.
Request suite_request(const Oplog& log, uint64_t seed, uint64_t shots);

// Turns the faults that an op-log can have into answers, and lets other errors pass.
Answer answer_of(const Oplog& log, const Request& request, const std::function<Results()>& run);

// Such as "a state" or "the fault overflow at op 3".
std::string outcome_of(const Answer& answer);

struct Difference {
  std::string what;  // Such as "amplitude 5", "shot 3" or "weight".
  std::string first;
  std::string second;
  std::optional<uint64_t> index;  // Of the amplitude.
  std::optional<uint64_t> op;     // After which it shows.
};

// Under a tolerance, amplitudes that lie no further apart are alike, and are written as decimal fractions.
std::optional<Difference> compare(const Answer& first, const Answer& second, uint32_t width,
                                  std::optional<double> tolerance = {});

// Such as "after op 3, amplitude 5 is (1, 2) on cpu, but (1, 3) on the reference".
std::string describe(const Difference& difference, std::string_view first, std::string_view second);

}  // namespace ketseal::conformance
