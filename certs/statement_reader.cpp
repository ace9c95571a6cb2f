#include <fmt/core.h>

#include <algorithm>

#include "certs/conformance_statement.h"
#include "certs/run_statement.h"
#include "support/json.h"

namespace ketseal {
namespace {

constexpr int64_t kLargestNumber = int64_t{1} << 53;

std::string read_text(JsonValue value) {
  return std::string(value.string());
}

std::string read_filled_text(JsonValue value) {
  if (value.string().empty()) value.expected("a string that is not empty");
  return read_text(value);
}

uint64_t read_count(JsonValue value) {
  return static_cast<uint64_t>(value.integer(0, kLargestNumber));
}

void require_text(JsonValue value, std::string_view text) {
  if (value.string() != text) value.expected(json_quote(text));
}

ProbeResult read_probe(JsonValue json) {
  json.allow_only({"routine", "seed", "seeded_cases", "cases", "answers_digest"});
  const ProbeRecipe recipe = {routine_named(json["routine"].string()), json["seed"].uint64_string(),
                              read_count(json["seeded_cases"])};
  if (const uint64_t cases = read_count(json["cases"]); cases != case_count(recipe)) {
    throw Error(ErrorKind::check, fmt::format("the probe of {} claims {} cases, but its recipe has {}",
                                              name_of(recipe.routine), cases, case_count(recipe)));
  }
  return {recipe, read_text(json["answers_digest"])};
}

ProbedImplementation read_implementation(JsonValue json) {
  json.allow_only(
      {"implementation_id", "build_id", "backend", "device", "device_type", "driver", "variant", "probes"});
  return {{.implementation_id = read_text(json["implementation_id"]),
           .build_id = read_text(json["build_id"]),
           .backend = read_text(json["backend"]),
           .device = read_text(json["device"]),
           .device_type = read_text(json["device_type"]),
           .driver = read_text(json["driver"]),
           .variant = read_text(json["variant"])},
          read_list(json["probes"], read_probe)};
}

ErrorBound read_bound(JsonValue json) {
  json.allow_only({"rounding", "translation", "total"});
  return {json["rounding"].number(), json["translation"].number(), json["total"].number()};
}

SourceRecord read_source(JsonValue json) {
  json.allow_only({"name", "sha256", "release", "options"});
  const JsonValue options = json["options"];
  options.allow_only({"width", "tolerance", "max_trips", "parameters", "fuse"});
  SourceRecord source = {.name = read_text(json["name"]),
                         .digest = read_text(json["sha256"]),
                         .release = read_text(json["release"]),
                         .width = options["width"].uint32(),
                         .tolerance = options["tolerance"].number(),
                         .max_trips = options["max_trips"].uint32(),
                         .fuse = options["fuse"].boolean()};
  for (const JsonValue parameter : options["parameters"].members())
    source.parameters.emplace(parameter.key(), parameter.string());
  return source;
}

Request read_request(JsonValue json) {
  json.allow_only({"seed", "shots", "memory", "likely", "amplitudes", "observables"});
  Request request;
  if (const auto seed = json.find("seed")) request.seed = seed->uint64_string();
  if (const auto shots = json.find("shots")) request.shots = read_count(*shots);
  if (const auto memory = json.find("memory")) request.memory = memory->boolean();
  if (const auto likely = json.find("likely")) request.likely = likely->uint32();
  request.amplitudes = read_list(json.find("amplitudes"), read_text);
  request.observables = read_list(json.find("observables"), [](JsonValue text) {
    return parse_observable(text.string(), "an observable in the certificate");
  });
  return request;
}

Fixed read_amplitude(JsonValue json) {
  const std::vector<int64_t> parts = read_list(json, [](JsonValue part) { return part.int64_string(); });
  if (parts.size() != 2) json.expected("an amplitude, [re, im]");
  return {parts[0], parts[1]};
}

ResultRecord::Likely read_likely(JsonValue json) {
  json.allow_only({"key", "weight"});
  return {read_text(json["key"]), read_text(json["weight"])};
}

ResultRecord::Sums read_sums(JsonValue json) {
  if (json.find("term_sums")) {
    json.allow_only({"term_sums"});
    return {.term_sums = read_list(json["term_sums"], read_text)};
  }
  json.allow_only({"sum", "sum_of_squares"});
  return {.sum = read_filled_text(json["sum"]), .sum_of_squares = read_text(json["sum_of_squares"])};
}

ResultRecord read_results(JsonValue predicate) {
  ResultRecord results = {.state_digest = read_text(predicate["state_digest"]),
                          .weight = read_text(predicate["weight"]),
                          .amplitudes = read_list(predicate.find("amplitudes"), read_amplitude),
                          .likely = read_list(predicate.find("likely"), read_likely),
                          .expectations = read_list(predicate.find("expectations"), read_sums)};
  if (const auto counts = predicate.find("counts")) {
    for (const JsonValue count : counts->members())
      results.counts.emplace_back(count.key(), read_count(count));
    std::sort(results.counts.begin(), results.counts.end());
  }
  if (const auto digest = predicate.find("counts_digest")) results.counts_digest = read_filled_text(*digest);
  if (const auto digest = predicate.find("memory_digest")) results.memory_digest = read_filled_text(*digest);
  return results;
}

PassedPart read_part(JsonValue json) {
  json.allow_only({"name", "cases", "runs"});
  return {read_filled_text(json["name"]), read_count(json["cases"]), read_count(json["runs"])};
}

std::string read_digest(JsonValue value) {
  const std::string_view hex = value.string();
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    value.expected("64 lower-case hex digits");
  return std::string(hex);
}

// Checks what lies round the predicate.
JsonValue read_subject(JsonValue root, std::string_view predicate_type) {
  require_text(root["_type"], kStatementType);
  require_text(root["predicateType"], predicate_type);
  root.allow_only({"_type", "subject", "predicateType", "predicate"});

  if (root["subject"].items().size() != 1) root["subject"].expected("one subject");
  const JsonValue subject = *root["subject"].items().begin();
  subject.allow_only({"name", "digest"});
  subject["digest"].allow_only({"sha256"});
  return subject;
}

}  // namespace

RunStatement parse_run_statement(std::string_view json, const std::string& name) {
  JsonDocument document(name);
  const JsonValue root = document.parse(json);
  const JsonValue subject = read_subject(root, kRunPredicateType);
  const JsonValue predicate = root["predicate"];
  predicate.allow_only({"implementations", "width", "error_bound", "source", "request", "state_digest",
                        "weight", "amplitudes", "likely", "counts", "counts_digest", "memory_digest",
                        "expectations"});
  const std::optional<JsonValue> source = predicate.find("source");
  return {.oplog_name = read_text(subject["name"]),
          .oplog_digest = read_text(subject["digest"]["sha256"]),
          .implementations = read_list(predicate["implementations"], read_implementation),
          .width = predicate["width"].uint32(),
          .error_bound = read_bound(predicate["error_bound"]),
          .source = source ? std::optional(read_source(*source)) : std::nullopt,
          .request = read_request(predicate["request"]),
          .seeded = predicate["request"].find("seed").has_value(),
          .results = read_results(predicate)};
}

ConformanceStatement parse_conformance_statement(std::string_view json, const std::string& name) {
  JsonDocument document(name);
  const JsonValue root = document.parse(json);
  const JsonValue subject = read_subject(root, kConformancePredicateType);
  const JsonValue predicate = root["predicate"];
  predicate.allow_only({"implementation", "release", "suite_digest", "proof_digest", "seed", "parts",
                        "answers_digest", "mutants"});
  const JsonValue mutants = predicate["mutants"];
  mutants.allow_only({"total", "caught"});
  require_text(subject["name"], kConformanceSubject);
  require_text(subject["digest"]["sha256"], read_digest(predicate["implementation"]["build_id"]));
  return {.probed = read_implementation(predicate["implementation"]),
          .release = read_text(predicate["release"]),
          .suite_digest = read_digest(predicate["suite_digest"]),
          .proof_digest = read_digest(predicate["proof_digest"]),
          .seed = predicate["seed"].uint64_string(),
          .parts = read_list(predicate["parts"], read_part),
          .answers_digest = read_digest(predicate["answers_digest"]),
          .mutants = {read_count(mutants["total"]), read_count(mutants["caught"])}};
}

}  // namespace ketseal
