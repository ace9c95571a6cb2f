#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "conformance/answer.h"
#include "conformance/cases.h"
#include "conformance/standard_gates.h"
#include "support/json.h"

// The lines of specs/protocol.md.
namespace ketseal::conformance {

// What an implementation says of itself in its first line.
struct Declaration {
  std::string name;
  uint32_t max_qubits = 0;
  std::set<std::string> supports;
  bool floating = false;
};

Declaration read_declaration(JsonValue line);

// Such as "needs selectors, width64"; nothing if the implementation can be asked this case.
std::optional<std::string> unsupported(const Declaration& declaration, const Case& test);

// With its line feed. `calls` name the ops, where they are standard gates.
std::string request_line(const std::string& id, std::string_view oplog, const Request& request,
                         std::span<const GateCall> calls);

// An answer whose fault is this has the implementation's reason for not giving one.
constexpr std::string_view kSkipped = "skipped";

// It holds a fault, or the state and the keys. Throws an input error unless it fits the request.
Answer read_reply(JsonValue line, const std::string& id, const Header& header, uint64_t shots, bool floating);

}  // namespace ketseal::conformance
