#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "certs/result_json.h"
#include "certs/statement.h"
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

std::string read_digest(JsonValue value) {
  const std::string_view hex = value.string();
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    value.expected("64 lower-case hex digits");
  return std::string(hex);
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

Implementation read_names(JsonValue json) {
  return {.implementation_id = read_digest(json["implementation_id"]),
          .build_id = read_digest(json["build_id"]),
          .backend = read_text(json["backend"]),
          .device = read_text(json["device"]),
          .device_type = read_text(json["device_type"]),
          .driver = read_text(json["driver"]),
          .variant = read_text(json["variant"])};
}

ProbedImplementation read_implementation(JsonValue json) {
  json.allow_only(
      {"implementation_id", "build_id", "backend", "device", "device_type", "driver", "variant", "probes"});
  return {read_names(json), read_list(json["probes"], read_probe)};
}

ErrorBound read_bound(JsonValue json) {
  json.allow_only({"rounding", "translation", "total"});
  return {json["rounding"].number(), json["translation"].number(), json["total"].number()};
}

std::vector<std::string> read_citations(const std::optional<JsonValue>& json) {
  if (json && (json->items().size() == 0 || json->items().size() > kCitations))
    json->expected(fmt::format("1 to {} digests", kCitations));
  return read_list(json, read_digest);
}

Provenance read_provenance(JsonValue subject, JsonValue predicate) {
  Provenance provenance = {.oplog_name = read_text(subject["name"]),
                           .oplog_digest = read_text(subject["digest"]["sha256"]),
                           .implementations = read_list(predicate["implementations"], read_implementation),
                           .conformance = read_citations(predicate.find("conformance"))};
  if (const std::optional<JsonValue> source = predicate.find("source")) {
    provenance.source = {read_text((*source)["name"]), read_text((*source)["sha256"]),
                         read_text((*source)["release"])};
  }
  return provenance;
}

void read_options(SourceRecord& source, JsonValue json) {
  json.allow_only({"name", "sha256", "release", "options"});
  const JsonValue options = json["options"];
  options.allow_only({"width", "tolerance", "max_trips", "parameters", "fuse"});
  source.width = options["width"].uint32();
  source.tolerance = options["tolerance"].number();
  source.max_trips = options["max_trips"].uint32();
  source.fuse = options["fuse"].boolean();
  for (const JsonValue parameter : options["parameters"].members())
    source.parameters.emplace(parameter.key(), parameter.string());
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

PassedPart read_part(JsonValue json) {
  json.allow_only({"name", "cases", "runs"});
  return {read_filled_text(json["name"]), read_count(json["cases"]), read_count(json["runs"])};
}

// The enumerator that has this name.
template <class Enum>
Enum read_named(JsonValue json, std::span<const std::string_view> names) {
  const auto name = std::ranges::find(names, json.string());
  if (name == names.end()) json.expected("a name such as " + json_quote(names.back()));
  return static_cast<Enum>(name - names.begin());
}

Finding read_finding(JsonValue json) {
  json.allow_only({"path", "digest", "replay", "on_engine", "trust", "objections"});
  const std::optional<JsonValue> digest = json.find("digest"), on_engine = json.find("on_engine");
  return {.path = read_text(json["path"]),
          .digest = digest ? read_digest(*digest) : "",
          .replayed = read_named<Replayed>(json["replay"], kReplayedNames),
          .on_engine = on_engine && on_engine->boolean(),
          .trust = read_named<Trust>(json["trust"], kTrustNames),
          .objections = read_list(json.find("objections"), read_text)};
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

RunStatement read_run(JsonValue root) {
  const JsonValue subject = read_subject(root, kRunPredicateType);
  const JsonValue predicate = root["predicate"];
  predicate.allow_only({"implementations", "width", "error_bound", "source", "request", "state_digest",
                        "weight", "amplitudes", "likely", "counts", "counts_digest", "memory_digest",
                        "expectations", "conformance"});
  RunStatement statement = {read_provenance(subject, predicate),           predicate["width"].uint32(),
                            read_bound(predicate["error_bound"]),          read_request(predicate["request"]),
                            predicate["request"].find("seed").has_value(), read_results(predicate)};
  if (statement.source) read_options(*statement.source, predicate["source"]);
  return statement;
}

Digest read_part_digest(JsonValue json) {
  const std::string hex = read_digest(json);
  Digest digest{};
  for (size_t k = 0; k < digest.size(); ++k) std::from_chars(&hex[2 * k], &hex[2 * k + 2], digest[k], 16);
  return digest;
}

ShotsRecord read_shots(JsonValue predicate) {
  predicate.allow_only(
      {"implementations", "source", "conformance", "batch", "parts", "shots_digest", "request", "shape"});
  const frames::Request request = read_shot_request(predicate["request"]);
  const JsonValue shape = predicate["shape"];
  shape.allow_only({"measurements", "detectors", "observables"});
  return {
      request,
      {read_count(shape["measurements"]), read_count(shape["detectors"]), read_count(shape["observables"])}};
}

TotalsRecord read_totals(JsonValue predicate) {
  predicate.allow_only({"implementations", "source", "conformance", "batch", "parts", "state_digest",
                        "lowest_energy", "lowest_sample", "round_trips", "sums"});
  TotalsRecord totals = {predicate["lowest_energy"].integer(-temper::kMaxEnergy, temper::kMaxEnergy),
                         predicate["lowest_sample"].uint64_string(),
                         predicate["round_trips"].uint64_string()};
  if (predicate["sums"].items().size() > temper::kMaxTemperatures)
    predicate["sums"].expected(fmt::format("at most {} temperatures", temper::kMaxTemperatures));
  for (const JsonValue sums : predicate["sums"].items()) {
    std::ranges::transform(temper::kSumNames, totals.sums.emplace_back().begin(),
                           [&](std::string_view name) { return read_text(sums[name]); });
    if (sums.members().size() != temper::kSumNames.size()) sums.expected("only the sums that are specified");
  }
  return totals;
}

void check_tree(const BatchStatement& statement) {
  if (const uint64_t due = count_parts(statement.blocks()); statement.parts.size() != due) {
    throw Error(ErrorKind::check,
                fmt::format("there are {} parts, but the batch has {}", statement.parts.size(), due));
  }
  if (const std::string root = to_hex(tree_root(statement.parts)); root != statement.root) {
    throw Error(ErrorKind::check, fmt::format(R"({} is {}, but the parts give "{}")", statement.root_name(),
                                              quote_briefly(statement.root), root));
  }
}

BatchStatement read_batch_run(JsonValue root, std::string_view type) {
  const JsonValue subject = read_subject(root, type), predicate = root["predicate"];
  BatchStatement statement = {read_provenance(subject, predicate), read_batch(predicate["batch"])};
  if (statement.source) predicate["source"].allow_only({"name", "sha256", "release"});
  if (type == kFramesPredicateType) {
    statement.record = read_shots(predicate);
  } else {
    statement.record = read_totals(predicate);
  }
  statement.root = read_text(predicate[statement.root_name()]);
  statement.parts = read_list(predicate["parts"], read_part_digest);
  check_tree(statement);
  return statement;
}

ConformanceStatement read_conformance(JsonValue root) {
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

void check_totals(const AuditStatement& statement, JsonValue subject, JsonValue predicate) {
  const auto require = [](bool holds, std::string_view field) {
    if (!holds)
      throw Error(ErrorKind::check, fmt::format("{} does not follow from the audit's own findings", field));
  };
  require(subject["digest"]["sha256"].string() == statement.archive_digest(), "the subject's digest");
  require(read_count(predicate["passed"]) == statement.passed(), "passed");
  require(read_count(predicate["failed"]) == statement.failed(), "failed");
  require(predicate["verdict"].string() == (statement.passes() ? "pass" : "fail"), "verdict");
}

AuditStatement read_audit(JsonValue root) {
  const JsonValue subject = read_subject(root, kAuditPredicateType);
  const JsonValue predicate = root["predicate"], policy = predicate["policy"];
  predicate.allow_only({"verdict", "passed", "failed", "release", "policy", "engine", "certificates",
                        "uncovered_oplogs", "problems"});
  policy.allow_only({"trusted_keys", "revoked_keys", "withdrawn_implementations", "withdrawn_releases",
                     "require_conformance", "required_devices", "allow_overlap"});
  const std::optional<JsonValue> engine = predicate.find("engine"), overlap = policy.find("allow_overlap");
  if (engine)
    engine->allow_only(
        {"implementation_id", "build_id", "backend", "device", "device_type", "driver", "variant"});
  AuditStatement statement = {
      .folder = read_text(subject["name"]),
      .release = read_text(predicate["release"]),
      .trusted = read_list(policy["trusted_keys"], read_text),
      .revoked = read_list(policy["revoked_keys"], read_text),
      .requirements = {read_list(policy["withdrawn_implementations"], read_digest),
                       read_list(policy["withdrawn_releases"], read_text),
                       policy["require_conformance"].boolean(),
                       read_list(policy["required_devices"], read_text), overlap && overlap->boolean()},
      .engine = engine ? std::optional(read_names(*engine)) : std::nullopt,
      .findings = read_list(predicate["certificates"], read_finding),
      .uncovered_oplogs = read_list(predicate["uncovered_oplogs"], read_text),
      .problems = read_list(predicate["problems"], read_text)};
  check_totals(statement, subject, predicate);
  return statement;
}

}  // namespace

Batch read_batch(JsonValue json) {
  json.allow_only({"seed", "first", "count"});
  const Batch batch = {json["seed"].uint64_string(), json["first"].uint64_string(),
                       json["count"].uint64_string()};
  constexpr uint64_t kNumbers = uint64_t{1} << 63;
  if (batch.first >= kNumbers) json["first"].expected("a number below 2^63");
  if (batch.count == 0 || batch.count > kNumbers - batch.first)
    json["count"].expected("a count from 1 to 2^63 - first");
  return batch;
}

frames::Request read_shot_request(JsonValue json) {
  json.allow_only({"output", "skip_reference", "sweep"});
  return {read_named<frames::Output>(json["output"], kOutputNames), json["skip_reference"].boolean(),
          read_list(json["sweep"], [](JsonValue bit) { return bit.uint32(); })};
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

ResultRecord read_results(JsonValue json) {
  ResultRecord results = {.state_digest = read_text(json["state_digest"]),
                          .weight = read_text(json["weight"]),
                          .amplitudes = read_list(json.find("amplitudes"), read_amplitude),
                          .likely = read_list(json.find("likely"), read_likely),
                          .expectations = read_list(json.find("expectations"), read_sums)};
  if (const auto counts = json.find("counts")) {
    for (const JsonValue count : counts->members())
      results.counts.emplace_back(count.key(), read_count(count));
    std::sort(results.counts.begin(), results.counts.end());
  }
  if (const auto digest = json.find("counts_digest")) results.counts_digest = read_filled_text(*digest);
  if (const auto digest = json.find("memory_digest")) results.memory_digest = read_filled_text(*digest);
  return results;
}

RunStatement parse_run_statement(std::string_view json, const std::string& name) {
  return read_run(JsonDocument(name).parse(json));
}

ConformanceStatement parse_conformance_statement(std::string_view json, const std::string& name) {
  return read_conformance(JsonDocument(name).parse(json));
}

Statement parse_statement(std::string_view json, const std::string& name) {
  JsonDocument document(name);
  const JsonValue root = document.parse(json), type = root["predicateType"];
  if (type.string() == kRunPredicateType) return read_run(root);
  if (type.string() == kFramesPredicateType || type.string() == kTemperPredicateType)
    return read_batch_run(root, type.string());
  if (type.string() == kConformancePredicateType) return read_conformance(root);
  if (type.string() == kAuditPredicateType) return read_audit(root);
  type.expected(fmt::format("{}, {}, {}, {} or {}", kRunPredicateType, kFramesPredicateType,
                            kTemperPredicateType, kConformancePredicateType, kAuditPredicateType));
}

}  // namespace ketseal
