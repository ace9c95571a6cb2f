#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "certs/audit_statement.h"
#include "certs/batch_statement.h"
#include "certs/conformance_statement.h"
#include "certs/run_statement.h"

namespace ketseal {

// What a certificate of any kind says.
using Statement = std::variant<RunStatement, BatchStatement, ConformanceStatement, AuditStatement>;

// "run", "frames", "temper", "conformance" or "audit".
std::string_view kind_of(const Statement& statement);
// Null unless its subject is an op-log.
const Provenance* provenance_of(const Statement& statement);

// Throws an input error, with its position in `name`, at an unknown predicate type or field, and a check
// error if the statement contradicts itself.
Statement parse_statement(std::string_view json, const std::string& name);

}  // namespace ketseal
