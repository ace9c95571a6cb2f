#include "certs/statement.h"

namespace ketseal {

std::string_view kind_of(const Statement& statement) {
  if (const auto* batch = std::get_if<BatchStatement>(&statement)) return batch->kind();
  if (std::holds_alternative<RunStatement>(statement)) return "run";
  return std::holds_alternative<ConformanceStatement>(statement) ? "conformance" : "audit";
}

const Provenance* provenance_of(const Statement& statement) {
  if (const auto* batch = std::get_if<BatchStatement>(&statement)) return batch;
  return std::get_if<RunStatement>(&statement);
}

}  // namespace ketseal
