#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "certs/audit_statement.h"
#include "certs/conformance_statement.h"
#include "certs/run_statement.h"

namespace ketseal {

// What a certificate of any kind says.
using Statement = std::variant<RunStatement, ConformanceStatement, AuditStatement>;

inline std::string_view kind_of(const Statement& statement) {
  constexpr std::array<std::string_view, std::variant_size_v<Statement>> kKinds = {"run", "conformance",
                                                                                   "audit"};
  return kKinds.at(statement.index());
}

// Throws an input error, with its position in `name`, at an unknown predicate type or field, and a check
// error if the statement contradicts itself.
Statement parse_statement(std::string_view json, const std::string& name);

}  // namespace ketseal
