#include "oplog/temper/text.h"

#include <fmt/core.h>

#include "oplog/spelling.h"

namespace ketseal::temper {
namespace {

void refuse(const std::optional<std::string>& fault, JsonValue place) {
  if (fault) throw Error(ErrorKind::input, place.position(), *fault);
}

std::vector<uint32_t> read_words(JsonValue list) {
  return read_list(list, [](JsonValue item) { return item.uint32(); });
}

void require_items(JsonValue list, size_t count, std::string_view what) {
  if (list.items().size() != count) list.expected(fmt::format("a list of {} {}", count, what));
}

Oplog read_header(JsonValue line) {
  if (line["kind"].string() != kKind) line["kind"].expected(json_quote(kKind));
  line.allow_only({"format", "kind", "lattice", "field", "disorder_seed", "sweeps", "warmup", "period"});
  Oplog log{.lattice = {read_words(line["lattice"])}};
  refuse(fault_of(log.lattice), line["lattice"]);
  if (const auto field = line.find("field")) {
    require_items(*field, 2, "integers, a numerator and a denominator");
    const auto parts = read_list(
        field, [](JsonValue item) { return static_cast<int32_t>(item.integer(-INT32_MAX, INT32_MAX)); });
    log.field = {parts[0], parts[1]};
    refuse(fault_of(log.field, log.lattice), *field);
  }
  if (const auto seed = line.find("disorder_seed")) log.disorder_seed = seed->uint64_string();
  log.schedule = {line["sweeps"].uint32(), line["warmup"].uint32(), line["period"].uint32()};
  refuse(fault_of(log.schedule), line);
  return log;
}

std::vector<std::string> read_couplings(JsonValue line, const Oplog& log) {
  line.allow_only({"op", "signs"});
  if (!log.couplings.empty() || !log.temperatures.empty())
    refuse("couplings stand once, after the header", line);
  if (log.disorder_seed) refuse("an op-log has couplings or a disorder seed, not both", line);
  require_items(line["signs"], log.lattice.axes(), "strings, one for each axis");
  return read_list(line["signs"], [&](JsonValue item) {
    const std::string_view signs = item.string();
    if (signs.size() != log.lattice.sites() || signs.find_first_not_of("+-") != std::string_view::npos) {
      item.expected(fmt::format("{} signs, each + or -", log.lattice.sites()));
    }
    return std::string(signs);
  });
}

Temperature read_temperature(JsonValue line, const Oplog& log) {
  line.allow_only({"op", "beta", "flips", "exchange"});
  if (log.temperatures.size() == kMaxTemperatures) {
    throw Error(ErrorKind::limit, line.position(),
                fmt::format("there are more than the limit of {} temperatures", kMaxTemperatures));
  }
  Temperature temperature{.beta = std::string(line["beta"].string()),
                          .exchange = read_words(line["exchange"])};
  if (!beta_value(temperature.beta)) line["beta"].expected(fmt::format("a decimal from 0 to {}", kMaxBeta));
  if (temperature.exchange.size() > kMaxFactors) {
    line["exchange"].expected(fmt::format("at most {} factors", kMaxFactors));
  }
  require_items(line["flips"], 2, "lists, for a spin that is up and one that is down");
  size_t down = 0;
  for (const JsonValue thresholds : line["flips"].items()) {
    require_items(thresholds, 2 * log.lattice.axes() + 1, "thresholds");
    temperature.flips.at(down++) = read_words(thresholds);
  }
  return temperature;
}

template <class Items, class Spell>
std::string list_of(const Items& items, Spell spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + spell(item);
  return "[" + text + "]";
}

std::string list_of_words(const std::vector<uint32_t>& words) {
  return list_of(words, [](uint32_t word) { return std::to_string(word); });
}

}  // namespace

Oplog read_oplog(std::istream& text, const std::string& name) {
  Lines lines(text, name);
  return read_oplog(lines.header(), lines);
}

Oplog read_oplog(JsonValue header, Lines& lines) {
  Oplog log = read_header(header);
  while (const std::optional<std::string_view> text = lines.next()) {
    const JsonValue line = lines.parse(*text);
    if (line["op"].string() == "couplings") {
      log.couplings = read_couplings(line, log);
    } else if (line["op"].string() == "temperature") {
      log.temperatures.push_back(read_temperature(line, log));
    } else {
      line["op"].expected(R"("couplings" or "temperature")");
    }
  }
  if (log.temperatures.empty()) {
    throw Error(ErrorKind::input, lines.end(), "expected a temperature, found the end of the file");
  }
  return log;
}

void write_oplog(const Oplog& log, const Sink& sink) {
  sink(fmt::format(R"({{"format":"{}","kind":"{}","lattice":{})", kOplogFormat, kKind,
                   list_of_words(log.lattice.sides)));
  if (log.field.numerator != 0 || log.field.denominator != 1) {
    sink(fmt::format(R"(,"field":[{},{}])", log.field.numerator, log.field.denominator));
  }
  if (log.disorder_seed) sink(fmt::format(R"(,"disorder_seed":"{}")", *log.disorder_seed));
  const auto& [sweeps, warmup, period] = log.schedule;
  sink(fmt::format(R"(,"sweeps":{},"warmup":{},"period":{}}})", sweeps, warmup, period) + '\n');
  if (!log.couplings.empty()) {
    sink(fmt::format(R"({{"op":"couplings","signs":{}}})", list_of(log.couplings, json_quote)) + '\n');
  }
  for (const Temperature& one : log.temperatures) {
    sink(fmt::format(R"({{"op":"temperature","beta":{},"flips":{},"exchange":{}}})", json_quote(one.beta),
                     list_of(one.flips, list_of_words), list_of_words(one.exchange)) +
         '\n');
  }
}

}  // namespace ketseal::temper
