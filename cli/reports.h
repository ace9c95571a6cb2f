#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "certs/implementation.h"
#include "certs/run_statement.h"
#include "cli/output.h"
#include "oplog/oplog.h"

// The parts of a report that several commands share.
namespace ketseal::cli {

// Such as "1 shot" or "3 shots".
std::string count_of(uint64_t count, std::string_view noun);

// Such as "3 qubits, 12 ops, width 32".
std::string describe(const Oplog& log);
// The device's name, its driver and its variant.
std::string describe(const Implementation& implementation);

// These add members to the open object.
void write_members(Json& json, const Oplog& log, const ErrorBound& bound);
void write_members(Json& json, const Implementation& implementation);

}  // namespace ketseal::cli
