#include "conformance/protocol.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "oplog/spelling.h"

namespace ketseal::conformance {
namespace {

constexpr std::string_view kProtocol = "ketseal/conform/1";
constexpr auto kFeatures = std::to_array<std::string_view>(
    {"width32", "width64", "targets0", "targets1", "targets2", "controls", "selectors", "measure", "reset",
     "classical", "shots", "faults", "malformed"});
constexpr auto kFaults =
    std::to_array<std::string_view>({"overflow", "division", "limit", "no_weight", "malformed"});

template <class Items, class Text>
std::string joined(const Items& items, std::string_view between, const Text& text_of_item) {
  std::string text;
  for (const auto& item : items) text += fmt::format("{}{}", text.empty() ? "" : between, text_of_item(item));
  return text;
}

template <class Items>
std::string joined(const Items& items, std::string_view between) {
  return joined(items, between, std::identity());
}

std::string read_word(JsonValue value, std::span<const std::string_view> words) {
  if (std::ranges::count(words, value.string()) == 0) value.expected("one of " + joined(words, ", "));
  return std::string(value.string());
}

std::set<std::string> features_of(const Case& test) {
  if (!test.log) return {"malformed"};
  std::set<std::string> features = {fmt::format("width{}", test.log->header.width)};
  if (test.request.shots > 0) features.insert("shots");
  if (!test.expected.fault.empty()) features.insert("faults");
  for (const Op& op : test.log->ops) {
    if (const auto* gate = std::get_if<Gate>(&op)) {
      features.insert(fmt::format("targets{}", gate->targets.size()));
      if (!gate->controls.empty()) features.insert("controls");
      if (!gate->selectors.empty()) features.insert("selectors");
    } else {
      const bool collapses = std::holds_alternative<Measure>(op) || std::holds_alternative<Reset>(op);
      features.emplace(collapses ? kOpNames.at(op.index()) : "classical");
    }
  }
  return features;
}

int64_t read_part(JsonValue value, const Header& header, bool floating) {
  if (!floating) return header.width == 32 ? value.integer(INT32_MIN, INT32_MAX) : value.int64_string();
  if (!(std::abs(value.number()) < 2)) value.expected("a number between -2 and 2");
  return std::llround(value.number() * static_cast<double>(header.one()));
}

std::vector<std::byte> read_state(JsonValue list, const Header& header, bool floating) {
  const size_t part_bytes = header.width / 8, parts = header.state_bytes() / part_bytes;
  if (list.items().size() != parts) list.expected(fmt::format("{} parts, re and im by turns", parts));
  std::vector<std::byte> state(header.state_bytes());
  std::byte* next = state.data();
  for (const JsonValue item : list.items()) {
    const int64_t part = read_part(item, header, floating);
    std::memcpy(next, &part, part_bytes);
    next += part_bytes;
  }
  return state;
}

}  // namespace

Declaration read_declaration(JsonValue line) {
  if (line["protocol"].string() != kProtocol) line["protocol"].expected(json_quote(kProtocol));
  line.allow_only({"protocol", "name", "max_qubits", "supports", "floating"});
  Declaration declaration{.name = std::string(line["name"].string()),
                          .max_qubits = line["max_qubits"].uint32()};
  for (const JsonValue feature : line["supports"].items())
    declaration.supports.insert(read_word(feature, kFeatures));
  if (const auto floating = line.find("floating")) declaration.floating = floating->boolean();
  return declaration;
}

std::optional<std::string> unsupported(const Declaration& declaration, const Case& test) {
  std::set<std::string> missing = features_of(test);
  std::erase_if(missing, [&](const std::string& feature) {
    return declaration.supports.contains(feature) || (declaration.floating && feature.starts_with("width"));
  });
  if (!missing.empty()) return "needs " + joined(missing, ", ");
  if (test.log && test.log->header.qubits > declaration.max_qubits)
    return fmt::format("needs {} qubits", test.log->header.qubits);
  return std::nullopt;
}

std::string request_line(const std::string& id, std::string_view oplog, const Request& request,
                         std::span<const GateCall> calls) {
  const auto call_json = [](const GateCall& call) {
    return fmt::format(R"({{"name":{},"parameters":[{}],"qubits":[{}]}})", json_quote(call.name),
                       joined(call.parameters, ","), joined(call.qubits, ","));
  };
  return fmt::format(R"({{"id":{},"oplog":{},"seed":"{}","shots":{},"gates":[{}]}})"
                     "\n",
                     json_quote(id), json_quote(oplog), request.seed, request.shots,
                     joined(calls, ",", call_json));
}

Answer read_reply(JsonValue line, const std::string& id, const Header& header, uint64_t shots,
                  bool floating) {
  if (line["id"].string() != id) line["id"].expected(json_quote(id));
  if (const auto reason = line.find("skipped")) {
    line.allow_only({"id", "skipped"});
    return {.fault = std::string(kSkipped), .reason = std::string(reason->string())};
  }
  if (const auto fault = line.find("fault")) {
    line.allow_only({"id", "fault", "op"});
    const std::optional<JsonValue> op = line.find("op");
    return {.fault = read_word(*fault, kFaults), .op = op ? std::optional(op->uint32()) : std::nullopt};
  }
  line.allow_only({"id", "amplitudes", "keys"});
  Answer answer{.keys = read_list(line.find("keys"), [](JsonValue key) { return std::string(key.string()); }),
                .state = read_state(line["amplitudes"], header, floating)};
  if (answer.keys.size() != shots) line["keys"].expected(fmt::format("{} keys, one for each shot", shots));
  return answer;
}

}  // namespace ketseal::conformance
