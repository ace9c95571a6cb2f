#include "oplog/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <utility>

#include "oplog/limits.h"
#include "oplog/lines.h"
#include "oplog/spelling.h"
#include "oplog/validate.h"
#include "support/files.h"
#include "support/json.h"

namespace ketseal {
namespace {

void require(const Verdict& verdict, JsonValue line) {
  if (verdict)
    throw Error(verdict->kind, line.find(verdict->field).value_or(line).position(), verdict->message);
}

uint32_t read_or(JsonValue line, std::string_view field, uint32_t otherwise) {
  const std::optional<JsonValue> value = line.find(field);
  return value ? value->uint32() : otherwise;
}

Header read_header(JsonValue line) {
  if (const auto kind = line.find("kind"); kind && kind->string() != "statevector")
    kind->expected("\"statevector\"");
  line.allow_only({"format", "kind", "qubits", "width", "layout", "registers", "scratch_bits", "readout"});

  // Too many qubits are refused below, and until then get no layout of their size.
  const uint32_t qubits = line["qubits"].uint32();
  Header header = plain_header(std::min(qubits, limits::kQubits), read_or(line, "width", 32));
  header.qubits = qubits;
  if (const auto layout = line.find("layout")) {
    header.layout = read_list(
        layout, [](JsonValue item) { return item.is_null() ? std::nullopt : std::optional(item.uint32()); });
  }
  header.registers = read_list(line.find("registers"), [](JsonValue item) {
    item.allow_only({"name", "bits"});
    return Register{std::string(item["name"].string()), item["bits"].uint32()};
  });
  header.scratch_bits = read_or(line, "scratch_bits", 0);
  header.readout = read_list(line.find("readout"), [](JsonValue item) {
    item.allow_only({"qubit", "bit"});
    return Measure{item["qubit"].uint32(), item["bit"].uint32()};
  });
  require(check_header(header), line);
  return header;
}

Gate read_gate(JsonValue line, uint32_t width) {
  line.allow_only({"op", "targets", "controls", "selectors", "matrices"});
  const auto qubit = [](JsonValue item) { return item.uint32(); };
  Gate gate = {read_list(line["targets"], qubit), read_list(line.find("controls"), qubit),
               read_list(line.find("selectors"), qubit)};
  if (gate.targets.size() > limits::kTargets) return gate;  // The checker refuses it.

  const auto part = [width](JsonValue item) {
    return width == 32 ? item.integer(INT32_MIN, INT32_MAX) : item.int64_string();
  };
  const JsonValue::Items matrices = line["matrices"].items();
  const size_t entries = gate.side() * gate.side();
  gate.entries.reserve(std::min<size_t>(matrices.size(), 1U << limits::kSelectors) * entries);
  for (const JsonValue matrix : matrices) {
    const JsonValue::Items parts = matrix.items();
    if (parts.size() != 2 * entries)
      matrix.expected(fmt::format("{} parts for {} targets", 2 * entries, gate.targets.size()));
    for (auto item = parts.begin(), end = parts.end(); item != end; ++item) {
      const int64_t re = part(*item);
      gate.entries.push_back({re, part(*++item)});
    }
  }
  return gate;
}

BitRange read_range(JsonValue value) {
  if (!value.is_array() || value.items().size() != 2) value.expected("a range of bits, [first, count]");
  return {(*value.items().begin()).uint32(), (*++value.items().begin()).uint32()};
}

Token read_token(JsonValue value) {
  if (value.is_array()) return read_range(value);
  if (value.is_string()) {
    const auto* const name = std::find(kOperatorNames.begin(), kOperatorNames.end(), value.string());
    if (name != kOperatorNames.end()) return static_cast<Operator>(name - kOperatorNames.begin());
    if (value.string().find_first_of("-0123456789") == 0) return value.int64_string();
  }
  value.expected("a range of bits, an operator or an integer in a string");
}

Op read_op(JsonValue line, uint32_t width) {
  const std::string_view name = line["op"].string();
  if (name == "gate") return read_gate(line, width);
  if (name == "measure") {
    line.allow_only({"op", "qubit", "bit"});
    return Measure{line["qubit"].uint32(), line["bit"].uint32()};
  }
  if (name == "reset") {
    line.allow_only({"op", "qubit"});
    return Reset{line["qubit"].uint32()};
  }
  if (name == "set") {
    line.allow_only({"op", "bits", "value"});
    return Set{read_range(line["bits"]), read_list(line["value"], read_token)};
  }
  if (name == "if") {
    line.allow_only({"op", "test"});
    return If{read_list(line["test"], read_token)};
  }
  if (name == "loop") {
    line.allow_only({"op", "limit"});
    return Loop{line["limit"].uint32()};
  }
  if (name == "break") {
    line.allow_only({"op", "loops"});
    return Break{read_or(line, "loops", 1)};
  }
  if (name != "else" && name != "end")
    line["op"].expected("gate, measure, reset, set, if, else, loop, break or end");
  line.allow_only({"op"});
  return name == "else" ? Op(Else{}) : Op(End{});
}

// Nearly all of an op-log is gates, spelled as the writer spells them. This reads those several times faster
// than a JSON parser. It gives up on any other line, and leaves all complaints to read_op().
class CanonicalGate {
 public:
  CanonicalGate(std::string_view line, uint32_t width) : rest_(line), width_(width) {}

  std::optional<Gate> read() {
    const bool whole = take(R"({"op":"gate","targets":[)") && (take("]") || qubits(gate_.targets)) &&
                       (!take(R"(,"controls":[)") || qubits(gate_.controls)) &&
                       (!take(R"(,"selectors":[)") || qubits(gate_.selectors)) && take(R"(,"matrices":[)") &&
                       matrices() && take("]}") && (rest_.empty() || rest_ == "\r");
    return whole ? std::optional(std::move(gate_)) : std::nullopt;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  template <class Integer>
  bool integer(Integer& value) {
    if (take("0")) return true;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (failure != std::errc() || rest_.starts_with("-0")) return false;
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return true;
  }

  bool qubits(std::vector<Qubit>& list) {
    do {
      if (list.size() == limits::kQubits || !integer(list.emplace_back())) return false;
    } while (take(","));
    return take("]");
  }

  bool part(int64_t& value) {
    return width_ == 32 ? integer(value) && std::in_range<int32_t>(value)
                        : take("\"") && integer(value) && take("\"");
  }

  bool matrices() {
    if (gate_.targets.size() > limits::kTargets || gate_.selectors.size() > limits::kSelectors) return false;
    const size_t entries = gate_.side() * gate_.side();
    gate_.entries.resize(gate_.matrices() * entries);
    for (size_t k = 0; k < gate_.entries.size(); ++k) {
      const bool separated = k % entries != 0 ? take(",") : k == 0 ? take("[") : take("],[");
      if (!separated || !part(gate_.entries[k].re) || !take(",") || !part(gate_.entries[k].im)) return false;
    }
    return take("]");
  }

  std::string_view rest_;
  uint32_t width_;
  Gate gate_;
};

}  // namespace

Oplog read_oplog(JsonValue header, Lines& lines) {
  Oplog log = {read_header(header)};
  OpChecker checker(log.header);
  while (const std::optional<std::string_view> line = lines.next()) {
    std::optional<Gate> gate = CanonicalGate(*line, log.header.width).read();
    log.ops.push_back(gate ? Op(std::move(*gate)) : read_op(lines.parse(*line), log.header.width));
    if (const Verdict verdict = checker.check(log.ops.back())) require(verdict, lines.parse(*line));
  }
  if (const Verdict verdict = checker.check_end()) throw Error(verdict->kind, lines.end(), verdict->message);
  return log;
}

Oplog read_oplog(std::istream& text, const std::string& name) {
  Lines lines(text, name);
  return read_oplog(lines.header(), lines);
}

Oplog read_oplog(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  return read_oplog(file, path.string());
}

}  // namespace ketseal
