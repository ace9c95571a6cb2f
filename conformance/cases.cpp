#include "conformance/cases.h"

#include <fmt/core.h>

#include <array>
#include <random>
#include <sstream>

#include "certs/result_json.h"
#include "conformance/subjects.h"
#include "oplog/random_oplog.h"
#include "oplog/reader.h"
#include "oplog/writer.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal::conformance {
namespace {

std::optional<Oplog> try_to_read(const std::string& text) {
  std::istringstream stream(text);
  try {
    return read_oplog(stream, "a vector");
  } catch (const Error& error) {
    if (!error.position) throw;
    return std::nullopt;
  }
}

Answer read_answer(JsonValue json) {
  const std::optional<JsonValue> fault = json.find("fault"), op = json.find("op");
  if (!fault) return {.results = read_results(json)};
  return {.fault = std::string(fault->string()), .op = op ? std::optional(op->uint32()) : std::nullopt};
}

struct RandomKind {
  std::string_view name;
  RandomOplogShape largest;
  uint32_t fewest_qubits;
  unsigned logs;  // At each width.
  uint64_t shots;
};

constexpr std::array<RandomKind, 5> kRandomKinds = {{
    {"static", {.qubits = 10, .ops = 50}, 0, 22, 12},
    {"wild", {.qubits = 10, .ops = 30, .wild = true}, 1, 20, 0},
    {"dynamic", {.qubits = 8, .ops = 30, .dynamic = true}, 1, 8, 4},
    {"long", {.qubits = 4, .ops = 1200}, 4, 1, 0},
    {"large", {.qubits = 17, .ops = 40}, 16, 2, 200},
}};

}  // namespace

std::string text_of(const Oplog& log) {
  std::string text;
  write_oplog(log, [&](std::string_view bytes) { text += bytes; });
  return text;
}

Case make_case(std::string name, std::string catches, std::string text, uint64_t seed, uint64_t shots,
               unsigned threads) {
  Case made{std::move(name), std::move(catches), std::move(text)};
  made.log = try_to_read(made.text);
  if (made.log) made.request = suite_request(*made.log, seed, shots);
  made.expected =
      made.log ? reference(threads)(*made.log, made.request, Detail::results) : Answer{.fault = "malformed"};
  return made;
}

std::string to_json(const Answer& answer) {
  if (answer.fault.empty()) return ketseal::to_json(answer.results);
  return fmt::format(R"({{"fault":{}{}}})", json_quote(answer.fault),
                     answer.op ? fmt::format(R"(,"op":{})", *answer.op) : "");
}

std::string to_line(const Case& vector) {
  const bool seeded = vector.log && seed_matters(*vector.log, vector.request);
  return fmt::format(R"({{"name":{},"catches":{},"oplog":{},"request":{},"answer":{}}})",
                     json_quote(vector.name), json_quote(vector.catches), json_quote(vector.text),
                     ketseal::to_json(vector.request, seeded), to_json(vector.expected));
}

void for_each_vector(const std::function<void(JsonValue)>& visit) {
  JsonDocument document("the vectors");
  for (size_t k = 0; k < kVectorLines.size(); ++k) {
    if (!kVectorLines[k].empty()) visit(document.parse(kVectorLines[k], k + 1));
  }
}

std::vector<Case> vectors() {
  std::vector<Case> cases;
  for_each_vector([&](JsonValue json) {
    if (json.find("batch")) return;
    const std::string text(json["oplog"].string());
    cases.push_back({std::string(json["name"].string()), std::string(json["catches"].string()), text,
                     try_to_read(text), read_request(json["request"]), read_answer(json["answer"])});
  });
  return cases;
}

std::vector<Case> random_cases(uint64_t seed, unsigned threads) {
  std::mt19937_64 seeds(seed);
  std::vector<Case> cases;
  for (const uint32_t width : {32U, 64U}) {
    for (const RandomKind& kind : kRandomKinds) {
      for (unsigned k = 0; k < kind.logs; ++k) {
        RandomOplogShape shape = kind.largest;
        shape.width = width;
        shape.qubits -= k % (shape.qubits - kind.fewest_qubits + 1);
        const uint64_t own_seed = seeds();
        cases.push_back(make_case(fmt::format("random/{}-{}/{}", kind.name, k, width), "",
                                  text_of(random_oplog(shape, own_seed)), own_seed, kind.shots, threads));
      }
    }
  }
  return cases;
}

Case buffer_limit_case(uint64_t buffer_bytes, uint64_t seed, unsigned threads) {
  Oplog log{plain_header(0)};
  log.header = plain_header(lowest_bit(buffer_bytes / log.header.amplitude_bytes()) + 1);
  const Qubit top = log.header.qubits - 1;
  std::mt19937_64 random(seed);
  // Parts of a size near 1/2 keep amplitudes far from both 0 and an overflow.
  const auto add = [&](Gate gate) {
    const auto part = [&] {
      const auto size = static_cast<int64_t>(3 * bit(27) + (random() & low_bits(28)));
      return random() % 2 == 0 ? size : -size;
    };
    while (gate.entries.size() < gate.matrices() * gate.side() * gate.side())
      gate.entries.push_back({part(), part()});
    log.ops.emplace_back(std::move(gate));
  };
  for (Qubit qubit = 0; qubit <= top; ++qubit) add({.targets = {qubit}});
  add({.targets = {top - 1}, .controls = {top}});
  add({.targets = {top, 1}, .controls = {top - 1}, .selectors = {top - 2}});
  add({.controls = {2}, .selectors = {0, top}});
  return make_case(fmt::format("buffer limit/{} qubits", log.header.qubits), "", text_of(log), seed, 0,
                   threads);
}

}  // namespace ketseal::conformance
