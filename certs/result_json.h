#pragma once

#include <optional>
#include <string>

#include "certs/run_statement.h"
#include "oplog/frames/oplog.h"
#include "support/json.h"

// A request and its results in the JSON of a run certificate, which the vectors share.
namespace ketseal {

std::string to_json(const Request& request, bool seeded);
std::string to_json(const ResultRecord& results);

Request read_request(JsonValue json);
frames::Request read_shot_request(JsonValue json);
Batch read_batch(JsonValue json);
// Other fields of the object are the caller's to refuse.
ResultRecord read_results(JsonValue json);

// The values are short, and safe to print.
struct FieldDifference {
  std::string field;
  std::string first;
  std::string second;
};

std::optional<FieldDifference> differing_field(const ResultRecord& first, const ResultRecord& second);

}  // namespace ketseal
