#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/answer.h"
#include "support/json.h"

// The op-logs of the suite: specs/conformance.md.
namespace ketseal::conformance {

// The SHA-256 of the vectors and of the sources of the suite, and the lines of specs/vectors/.
extern const std::string_view kSuiteDigest;
extern const std::span<const std::string_view> kVectorLines;

struct Case {
  std::string name;          // A group, "/" and the rest.
  std::string catches;       // The fault that it is there for.
  std::string text;          // Of the op-log.
  std::optional<Oplog> log;  // Nothing if the reader refuses the text.
  Request request;
  Answer expected;

  std::string group() const { return name.substr(0, name.find('/')); }
};

std::string text_of(const Oplog& log);

// The reference gives the expected answer.
Case make_case(std::string name, std::string catches, std::string text, uint64_t seed = 0, uint64_t shots = 0,
               unsigned threads = 1);

// A fault or results, as JSON.
std::string to_json(const Answer& answer);
// A line of specs/vectors/, with no line feed.
std::string to_line(const Case& vector);

void for_each_vector(const std::function<void(JsonValue)>& visit);
// Those of circuits. The others are in batches.h.
std::vector<Case> vectors();
std::vector<Case> random_cases(uint64_t seed, unsigned threads);

// A state of two buffers of this size, all of it in use, and gates that join them.
Case buffer_limit_case(uint64_t buffer_bytes, uint64_t seed, unsigned threads);

}  // namespace ketseal::conformance
