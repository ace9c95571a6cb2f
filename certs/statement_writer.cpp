#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "certs/result_json.h"
#include "certs/statement.h"
#include "support/error.h"
#include "support/json.h"

namespace ketseal {
namespace {

using Json = nlohmann::json;

Json json_of(const Implementation& implementation) {
  if (implementation.implementation_id.empty()) throw Error(ErrorKind::usage, "a mutant cannot sign");
  return {{"implementation_id", implementation.implementation_id},
          {"build_id", implementation.build_id},
          {"backend", implementation.backend},
          {"device", implementation.device},
          {"device_type", implementation.device_type},
          {"driver", implementation.driver},
          {"variant", implementation.variant}};
}

Json json_of(const ProbedImplementation& probed) {
  Json json = json_of(probed.implementation);
  Json& probes = json["probes"] = Json::array();
  for (const auto& [recipe, answers_digest] : probed.probes) {
    probes.push_back({{"routine", name_of(recipe.routine)},
                      {"seed", std::to_string(recipe.seed)},
                      {"seeded_cases", recipe.seeded_cases},
                      {"cases", case_count(recipe)},
                      {"answers_digest", answers_digest}});
  }
  return json;
}

Json json_of(const Finding& finding) {
  Json json = {
      {"path", finding.path}, {"replay", name_of(finding.replayed)}, {"trust", name_of(finding.trust)}};
  if (!finding.digest.empty()) json["digest"] = finding.digest;
  if (finding.on_engine) json["on_engine"] = true;
  if (!finding.objections.empty()) json["objections"] = finding.objections;
  return json;
}

Json options_of(const SourceRecord& source) {
  // JSON has no infinity, and no bound is above the largest double.
  const double tolerance = std::min(source.tolerance, std::numeric_limits<double>::max());
  return {{"width", source.width},
          {"tolerance", tolerance},
          {"max_trips", source.max_trips},
          {"parameters", source.parameters},
          {"fuse", source.fuse}};
}

void add_provenance(Json& predicate, const Provenance& provenance) {
  Json& implementations = predicate["implementations"] = Json::array();
  for (const ProbedImplementation& probed : provenance.implementations)
    implementations.push_back(json_of(probed));
  if (const auto& source = provenance.source)
    predicate["source"] = {{"name", source->name}, {"sha256", source->digest}, {"release", source->release}};
  if (!provenance.conformance.empty()) predicate["conformance"] = provenance.conformance;
}

Json json_of(const ShotsRecord& record) {
  const auto& [request, shape] = record;
  return {{"request",
           {{"output", kOutputNames.at(static_cast<size_t>(request.output))},
            {"skip_reference", request.skip_reference},
            {"sweep", request.sweep}}},
          {"shape",
           {{"measurements", shape.measurements},
            {"detectors", shape.detectors},
            {"observables", shape.observables}}}};
}

Json json_of(const TotalsRecord& record) {
  Json sums = Json::array();
  for (const auto& values : record.sums) {
    Json& named = sums.emplace_back(Json::object());
    for (size_t k = 0; k < values.size(); ++k) named[std::string(temper::kSumNames[k])] = values[k];
  }
  return {{"lowest_energy", record.lowest_energy},
          {"lowest_sample", std::to_string(record.lowest_sample)},
          {"round_trips", std::to_string(record.round_trips)},
          {"sums", sums}};
}

Json json_of(const Request& request, bool seeded) {
  Json json = Json::object();
  if (seeded) json["seed"] = std::to_string(request.seed);
  if (request.shots > 0) json["shots"] = request.shots;
  if (request.memory) json["memory"] = true;
  if (request.likely > 0) json["likely"] = request.likely;
  if (!request.amplitudes.empty()) json["amplitudes"] = request.amplitudes;
  // A null that fails to allocate as it turns into a container crashes in its destructor, so none does.
  if (!request.observables.empty()) json["observables"] = Json::array();
  for (const Observable& observable : request.observables) json["observables"].push_back(to_text(observable));
  return json;
}

Json json_of(const ResultRecord& results) {
  Json json = {{"state_digest", results.state_digest}, {"weight", results.weight}};
  if (!results.amplitudes.empty()) json["amplitudes"] = Json::array();
  if (!results.likely.empty()) json["likely"] = Json::array();
  if (!results.counts.empty()) json["counts"] = Json::object();
  if (!results.expectations.empty()) json["expectations"] = Json::array();
  for (const auto& [re, im] : results.amplitudes) {
    json["amplitudes"].push_back(Json::array({std::to_string(re), std::to_string(im)}));
  }
  for (const auto& [key, weight] : results.likely)
    json["likely"].push_back({{"key", key}, {"weight", weight}});
  for (const auto& [key, shots] : results.counts) json["counts"][key] = shots;
  if (!results.counts_digest.empty()) json["counts_digest"] = results.counts_digest;
  if (!results.memory_digest.empty()) json["memory_digest"] = results.memory_digest;
  for (const ResultRecord::Sums& sums : results.expectations) {
    json["expectations"].push_back(sums.sum.empty()
                                       ? Json{{"term_sums", sums.term_sums}}
                                       : Json{{"sum", sums.sum}, {"sum_of_squares", sums.sum_of_squares}});
  }
  return json;
}

std::string in_brief(const Json& value) {
  if (value.is_structured()) return fmt::format("{} values", value.size());
  return value.is_string() ? quote_briefly(value.get_ref<const std::string&>()) : value.dump();
}

// The first place where the two differ, with its path below `path`. Null stands for what is not there.
std::optional<FieldDifference> find_difference(const Json* first, const Json* second,
                                               const std::string& path) {
  if (first != nullptr && second != nullptr && *first == *second) return std::nullopt;
  if (first == nullptr || second == nullptr || first->type() != second->type() || !first->is_structured()) {
    return FieldDifference{path, first != nullptr ? in_brief(*first) : "absent",
                           second != nullptr ? in_brief(*second) : "none"};
  }
  if (first->is_array()) {
    const auto [left, right] = std::mismatch(first->begin(), first->end(), second->begin(), second->end());
    return find_difference(left != first->end() ? &*left : nullptr,
                           right != second->end() ? &*right : nullptr,
                           fmt::format("{}/{}", path, left - first->begin()));
  }
  const auto member = [](const Json* object, const std::string& key) {
    return object->contains(key) ? &object->at(key) : nullptr;
  };
  for (const Json* object : {first, second}) {
    for (auto item = object->begin(); item != object->end(); ++item) {
      const std::string& key = item.key();
      if (auto found =
              find_difference(member(first, key), member(second, key), fmt::format("{}/{}", path, key)))
        return found;
    }
  }
  return std::nullopt;
}

std::optional<FieldDifference> find_difference(const Json& first, const Json& second) {
  std::optional<FieldDifference> found = find_difference(&first, &second, "");
  if (!found) return std::nullopt;
  // The path may hold a key from a certificate, and so is made safe to print.
  found->field = quote_briefly(std::string_view(found->field).substr(1));
  std::erase(found->field, '"');
  return found;
}

std::optional<std::string> in_words(const std::optional<FieldDifference>& found) {
  if (!found) return std::nullopt;
  return fmt::format("{} is {}, but replay gives {}", found->field, found->first, found->second);
}

std::string in_toto(std::string_view name, std::string_view digest, std::string_view type, Json predicate) {
  const Json subject = {{"name", name}, {"digest", {{"sha256", digest}}}};
  const Json root = {{"_type", kStatementType},
                     {"subject", Json::array({subject})},
                     {"predicateType", type},
                     {"predicate", std::move(predicate)}};
  return root.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const RunStatement& statement) {
  Json predicate = json_of(statement.results);
  add_provenance(predicate, statement);
  predicate["width"] = statement.width;
  const auto& [rounding, translation, total] = statement.error_bound;
  predicate["error_bound"] = {{"rounding", rounding}, {"translation", translation}, {"total", total}};
  if (statement.source) predicate["source"]["options"] = options_of(*statement.source);
  predicate["request"] = json_of(statement.request, statement.seeded);
  return in_toto(statement.oplog_name, statement.oplog_digest, kRunPredicateType, std::move(predicate));
}

std::string to_json(const BatchStatement& statement) {
  Json predicate = std::visit([](const auto& record) { return json_of(record); }, statement.record);
  add_provenance(predicate, statement);
  const auto& [seed, first, count] = statement.batch;
  predicate["batch"] = {
      {"seed", std::to_string(seed)}, {"first", std::to_string(first)}, {"count", std::to_string(count)}};
  predicate[std::string(statement.root_name())] = statement.root;
  Json& parts = predicate["parts"] = Json::array();
  for (const Digest& part : statement.parts) parts.push_back(to_hex(part));
  return in_toto(statement.oplog_name, statement.oplog_digest,
                 statement.is_frames() ? kFramesPredicateType : kTemperPredicateType, std::move(predicate));
}

std::string to_json(const ConformanceStatement& statement) {
  Json parts = Json::array();
  for (const auto& [name, cases, runs] : statement.parts)
    parts.push_back({{"name", name}, {"cases", cases}, {"runs", runs}});
  return in_toto(kConformanceSubject, statement.probed.implementation.build_id, kConformancePredicateType,
                 {{"implementation", json_of(statement.probed)},
                  {"release", statement.release},
                  {"suite_digest", statement.suite_digest},
                  {"proof_digest", statement.proof_digest},
                  {"seed", std::to_string(statement.seed)},
                  {"parts", parts},
                  {"answers_digest", statement.answers_digest},
                  {"mutants", {{"total", statement.mutants.total}, {"caught", statement.mutants.caught}}}});
}

std::string to_json(const AuditStatement& statement) {
  const Requirements& requirements = statement.requirements;
  Json predicate = {{"verdict", statement.passes() ? "pass" : "fail"},
                    {"passed", statement.passed()},
                    {"failed", statement.failed()},
                    {"release", statement.release},
                    {"policy",
                     {{"trusted_keys", statement.trusted},
                      {"revoked_keys", statement.revoked},
                      {"withdrawn_implementations", requirements.withdrawn_implementations},
                      {"withdrawn_releases", requirements.withdrawn_releases},
                      {"require_conformance", requirements.conformance},
                      {"required_devices", requirements.devices}}},
                    {"uncovered_oplogs", statement.uncovered_oplogs},
                    {"problems", statement.problems}};
  if (requirements.allow_overlap) predicate["policy"]["allow_overlap"] = true;
  if (statement.engine) predicate["engine"] = json_of(*statement.engine);
  Json& certificates = predicate["certificates"] = Json::array();
  for (const Finding& finding : statement.findings) certificates.push_back(json_of(finding));
  return in_toto(statement.folder, statement.archive_digest(), kAuditPredicateType, std::move(predicate));
}

std::string to_json(const Request& request, bool seeded) {
  return json_of(request, seeded).dump();
}

std::string to_json(const ResultRecord& results) {
  return json_of(results).dump();
}

std::optional<FieldDifference> differing_field(const ResultRecord& first, const ResultRecord& second) {
  if (first == second) return std::nullopt;
  // Another state explains any other difference.
  if (first.state_digest != second.state_digest)
    return FieldDifference{"state_digest", in_brief(first.state_digest), in_brief(second.state_digest)};
  return find_difference(json_of(first), json_of(second));
}

std::optional<std::string> first_difference(const ResultRecord& claimed, const ResultRecord& replayed) {
  return in_words(differing_field(claimed, replayed));
}

std::optional<std::string> first_difference(const TotalsRecord& claimed, const TotalsRecord& replayed) {
  return in_words(find_difference(json_of(claimed), json_of(replayed)));
}

}  // namespace ketseal
