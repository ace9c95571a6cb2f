#include "cli/reports.h"

#include <fmt/core.h>

namespace ketseal::cli {

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Oplog& log) {
  const Header& header = log.header;
  const size_t idle = header.layout.size() - header.qubits;
  return fmt::format("{}{}, {}, width {}", count_of(header.qubits, "qubit"),
                     idle > 0 ? fmt::format(" (and {} idle)", idle) : "", count_of(log.ops.size(), "op"),
                     header.width);
}

std::string describe(const Implementation& implementation) {
  std::string text = implementation.device;
  if (!implementation.driver.empty()) text += "; " + implementation.driver;
  if (implementation.variant.empty()) return text;  // A Vulkan device has none until it is opened.
  return fmt::format("{}; {}{}", text, implementation.variant,
                     implementation.backend == "vulkan" ? " multiply" : "");
}

void write_members(Json& json, const Oplog& log, const ErrorBound& bound) {
  json.key("qubits").integer(log.header.qubits);
  json.key("ops").integer(log.ops.size());
  json.key("width").integer(log.header.width);
  json.key("error_bound").real(bound.total);
  json.key("rounding_bound").real(bound.rounding);
  json.key("translation_bound").real(bound.translation);
}

void write_members(Json& json, const Implementation& implementation) {
  json.key("backend").string(implementation.backend);
  json.key("device_name").string(implementation.device);
  json.key("device_type").string(implementation.device_type);
  json.key("driver").string(implementation.driver);
  json.key("variant").string(implementation.variant);
  json.key("implementation_id").string(implementation.implementation_id);
  json.key("build_id").string(implementation.build_id);
}

}  // namespace ketseal::cli
