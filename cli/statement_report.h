#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/audit.h"
#include "cli/output.h"

// What a certificate says, in the words and JSON keys that verify, show and audit share.
namespace ketseal::cli {

// Text from a file may have any length. This keeps its start.
std::string brief(std::string_view text);

// Such as "op-log missing or altered", and "bad signature".
std::string_view describe(Replayed answer);
std::string_view describe(Trust answer);
// Such as "100 shots, 2 amplitudes; seed 7".
std::string describe_results(const RunStatement& statement);
// Such as "25 qubits, 60 ops".
std::string describe(const OplogSize& size);
// Such as "shots 0 to 999, each of 24 detectors and 1 observable; seed 7".
std::string describe_results(const BatchStatement& statement);
// Only the op-log has the denominator of the energies.
std::string describe(const TotalsRecord& totals, std::optional<int32_t> denominator = {});
// "shots digest" or "state digest".
std::string_view root_label(const BatchStatement& statement);
// Those that differ, each with the number that are like it.
std::vector<std::pair<const Implementation*, uint64_t>> distinct_implementations(const Provenance& run);
// Such as "passed: 8 of 8 certificates stand".
std::string describe_verdict(const AuditStatement& statement);
std::string describe_replay(const AuditStatement& statement);
// The keys and the requirements, each with a label.
std::vector<std::pair<std::string_view, std::string>> describe_policy(const AuditStatement& statement);

// These print indented fields.
void print_fields(Output& output, const Implementation& implementation);
void print_implementations(Output& output, const Provenance& run);
void print_fields(Output& output, const ConformanceStatement& statement);
void print_fields(Output& output, const AuditStatement& statement);

// These add members to the open object. An audit's leave out its lists of files.
void write_members(Json& json, const RunStatement& statement);
void write_members(Json& json, const BatchStatement& statement);
void write_members(Json& json, const ConformanceStatement& statement);
void write_members(Json& json, const AuditStatement& statement);
void write_members(Json& json, const Finding& finding);
// The batch and its digest, with the request or the totals that are single numbers.
void write_results(Json& json, const BatchStatement& statement);
void write_implementations(Json& json, const Provenance& run);
void write_strings(Json& json, std::string_view key, const std::vector<std::string>& strings);

}  // namespace ketseal::cli
