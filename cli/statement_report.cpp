#include "cli/statement_report.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "cli/reports.h"

namespace ketseal::cli {
namespace {

void write_provenance(Json& json, const Provenance& run) {
  json.key("oplog_name").string(run.oplog_name).key("oplog_digest").string(run.oplog_digest);
  if (const auto& source = run.source)
    json.key("source").string(source->name).key("release").string(source->release);
  write_implementations(json, run);
  write_strings(json, "cites", run.conformance);
}

}  // namespace

std::string brief(std::string_view text) {
  constexpr size_t kLongest = 200;
  return std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

std::string_view describe(Replayed answer) {
  constexpr std::array<std::string_view, kReplayedNames.size()> kWords = {
      "results replay", "results differ", "op-log missing or altered", "unreadable",
      "not checked: over the limits"};
  return kWords.at(static_cast<size_t>(answer));
}

std::string_view describe(Trust answer) {
  constexpr std::array<std::string_view, kTrustNames.size()> kWords = {"trusted signer", "unknown signer",
                                                                       "revoked key", "bad signature"};
  return kWords.at(static_cast<size_t>(answer));
}

std::string describe_results(const RunStatement& statement) {
  const Request& request = statement.request;
  std::string text;
  const auto add = [&](uint64_t count, std::string_view noun) {
    if (count > 0) text += (text.empty() ? "" : ", ") + count_of(count, noun);
  };
  add(request.shots, "shot");
  if (request.memory) text += " in order";
  add(statement.results.likely.size(), "likely outcome");
  add(request.amplitudes.size(), "amplitude");
  add(request.observables.size(), "expectation value");
  if (text.empty()) text = "the state alone";
  return statement.seeded ? fmt::format("{}; seed {}", text, request.seed) : text;
}

std::string describe(const OplogSize& size) {
  std::string text;
  for (const auto& [count, noun] : size) text += (text.empty() ? "" : ", ") + count_of(count, noun);
  return text;
}

std::string describe_results(const BatchStatement& statement) {
  std::string text = statement.name_items(statement.batch);
  if (const auto* shots = std::get_if<ShotsRecord>(&statement.record)) {
    const auto& [request, shape] = *shots;
    const bool measures = request.output == frames::Output::measurements;
    text += ", of " +
            (measures ? count_of(shape.measurements, "measurement") : count_of(shape.detectors, "detector"));
    if (request.output == frames::Output::detectors_and_observables)
      text += " and " + count_of(shape.observables, "observable");
    if (request.skip_reference) text += ", without the reference sample";
    if (!request.sweep.empty())
      text += fmt::format(", with {} set", count_of(request.sweep.size(), "sweep bit"));
  }
  return fmt::format("{}; seed {}", text, statement.batch.seed);
}

std::string describe(const TotalsRecord& totals, std::optional<int32_t> denominator) {
  return fmt::format("lowest energy {}{} in sample {}, {}, and each temperature's sums",
                     static_cast<double>(totals.lowest_energy) / denominator.value_or(1),
                     denominator ? "" : " (times the field's denominator)", totals.lowest_sample,
                     count_of(totals.round_trips, "round trip"));
}

std::string_view root_label(const BatchStatement& statement) {
  return statement.is_frames() ? "shots digest" : "state digest";
}

std::vector<std::pair<const Implementation*, uint64_t>> distinct_implementations(const Provenance& run) {
  std::vector<std::pair<const Implementation*, uint64_t>> distinct;
  std::map<std::array<std::string_view, 7>, size_t> places;
  for (const auto& [one, probes] : run.implementations) {
    const auto [place, is_new] = places.try_emplace({one.implementation_id, one.build_id, one.backend,
                                                     one.device, one.device_type, one.driver, one.variant},
                                                    distinct.size());
    if (is_new) distinct.emplace_back(&one, 0);
    ++distinct[place->second].second;
  }
  return distinct;
}

std::string describe_verdict(const AuditStatement& statement) {
  std::string text = fmt::format("{}: {} of {} stand{}", statement.passes() ? "passed" : "FAILED",
                                 statement.passed(), count_of(statement.findings.size(), "certificate"),
                                 statement.findings.size() == 1 ? "s" : "");
  if (!statement.problems.empty())
    text += ", and the archive has " + count_of(statement.problems.size(), "problem");
  return text;
}

std::string describe_replay(const AuditStatement& statement) {
  return statement.engine ? "the engine, on " + brief(describe(*statement.engine)) : "the reference";
}

std::vector<std::pair<std::string_view, std::string>> describe_policy(const AuditStatement& statement) {
  std::vector<std::pair<std::string_view, std::string>> lines;
  const auto add = [&](std::string_view label, const std::vector<std::string>& values) {
    for (const std::string& value : values) lines.emplace_back(label, brief(value));
  };
  const Requirements& requirements = statement.requirements;
  add("trusted key", statement.trusted);
  add("revoked key", statement.revoked);
  add("withdrawn id", requirements.withdrawn_implementations);
  add("withdrawn", requirements.withdrawn_releases);
  if (requirements.conformance) lines.emplace_back("conformance", "required of every run");
  add("required device", requirements.devices);
  if (requirements.allow_overlap) lines.emplace_back("overlap", "allowed");
  return lines;
}

void print_fields(Output& output, const Implementation& implementation) {
  output.field("  device", brief(implementation.backend + ": " + describe(implementation)));
  output.field("  implementation", brief(implementation.implementation_id));
  output.field("  build id", brief(implementation.build_id));
}

void print_implementations(Output& output, const Provenance& run) {
  for (const auto& [implementation, count] : distinct_implementations(run)) {
    print_fields(output, *implementation);
    if (count > 1) output.field("  listed", fmt::format("{} times", count));
  }
}

void print_fields(Output& output, const ConformanceStatement& statement) {
  print_fields(output, statement.probed.implementation);
  output.field("  release", brief(statement.release));
  output.field("  suite digest", statement.suite_digest);
  output.field("  proof digest", statement.proof_digest);
  output.field("  answers digest", fmt::format("{} (seed {})", statement.answers_digest, statement.seed));
  for (const auto& [name, cases, runs] : statement.parts)
    output.field("  passed",
                 fmt::format("{}: {}, {}", brief(name), count_of(cases, "case"), count_of(runs, "run")));
  output.field("  mutants",
               fmt::format("{} of {} caught", statement.mutants.caught, statement.mutants.total));
}

void print_fields(Output& output, const AuditStatement& statement) {
  output.field("  audit", describe_verdict(statement));
  output.field("  folder", brief(statement.folder));
  output.field("  archive digest", statement.archive_digest());
  output.field("  release", brief(statement.release));
  output.field("  replayed by", describe_replay(statement));
  for (const auto& [label, value] : describe_policy(statement))
    output.field(fmt::format("  {}", label), value);
  for (const std::string& problem : statement.problems) output.field("  problem", brief(problem));
  for (const Finding& finding : statement.findings) {
    if (finding.passed()) continue;
    output.field("  failed",
                 fmt::format("{}: {}, {}{}", brief(finding.path), describe(finding.replayed),
                             describe(finding.trust), finding.objections.empty() ? "" : ", against policy"));
  }
}

void write_strings(Json& json, std::string_view key, const std::vector<std::string>& strings) {
  json.key(key).array();
  for (const std::string& text : strings) json.string(text);
  json.end();
}

void write_implementations(Json& json, const Provenance& run) {
  json.key("implementations").array();
  for (const ProbedImplementation& probed : run.implementations) {
    write_members(json.object(), probed.implementation);
    json.end();
  }
  json.end();
}

void write_members(Json& json, const RunStatement& statement) {
  write_provenance(json, statement);
  json.key("state_digest").string(statement.results.state_digest).key("width").integer(statement.width);
  json.key("error_bound").real(statement.error_bound.total).key("shots").integer(statement.request.shots);
  if (statement.seeded) json.key("seed").integer(statement.request.seed);
}

void write_results(Json& json, const BatchStatement& statement) {
  const auto& [seed, first, count] = statement.batch;
  json.key(statement.root_name()).string(statement.root).key("seed").integer(seed);
  json.key(fmt::format("first_{}", statement.item())).integer(first);
  json.key(fmt::format("{}s", statement.item())).integer(count);
  if (const auto* totals = std::get_if<TotalsRecord>(&statement.record)) {
    json.key("lowest_energy").real(static_cast<double>(totals->lowest_energy));
    json.key("lowest_sample").integer(totals->lowest_sample).key("round_trips").integer(totals->round_trips);
    return;
  }
  const auto& [request, shape] = std::get<ShotsRecord>(statement.record);
  json.key("output").string(kOutputNames.at(static_cast<size_t>(request.output)));
  json.key("skip_reference").boolean(request.skip_reference).key("sweep").array();
  for (const uint32_t bit : request.sweep) json.integer(bit);
  json.end().key("measurements").integer(shape.measurements).key("detectors").integer(shape.detectors);
  json.key("observables").integer(shape.observables);
}

void write_members(Json& json, const BatchStatement& statement) {
  write_provenance(json, statement);
  write_results(json, statement);
}

void write_members(Json& json, const ConformanceStatement& statement) {
  write_members(json, statement.probed.implementation);
  json.key("release").string(statement.release).key("seed").integer(statement.seed);
  json.key("suite_digest").string(statement.suite_digest).key("proof_digest").string(statement.proof_digest);
  json.key("answers_digest").string(statement.answers_digest).key("parts").array();
  for (const auto& [name, cases, runs] : statement.parts)
    json.object().key("name").string(name).key("cases").integer(cases).key("runs").integer(runs).end();
  json.end().key("mutants").object().key("total").integer(statement.mutants.total);
  json.key("caught").integer(statement.mutants.caught).end();
}

void write_members(Json& json, const AuditStatement& statement) {
  json.key("verdict").string(statement.passes() ? "pass" : "fail");
  json.key("passed").integer(statement.passed()).key("failed").integer(statement.failed());
  write_strings(json, "problems", statement.problems);
  json.key("archive_digest").string(statement.archive_digest());
  json.key("replayed_by").string(statement.engine ? "engine" : "reference");
  if (statement.engine) {
    write_members(json.key("engine").object(), *statement.engine);
    json.end();
  }
  const Requirements& requirements = statement.requirements;
  write_strings(json.key("policy").object(), "trusted_keys", statement.trusted);
  write_strings(json, "revoked_keys", statement.revoked);
  write_strings(json, "withdrawn_implementations", requirements.withdrawn_implementations);
  write_strings(json, "withdrawn_releases", requirements.withdrawn_releases);
  write_strings(json, "required_devices", requirements.devices);
  json.key("require_conformance").boolean(requirements.conformance);
  json.key("allow_overlap").boolean(requirements.allow_overlap).end();
}

void write_members(Json& json, const Finding& finding) {
  json.key("path").string(finding.path).key("passed").boolean(finding.passed());
  json.key("replay").string(name_of(finding.replayed)).key("trust").string(name_of(finding.trust));
  write_strings(json, "objections", finding.objections);
  json.key("on_engine").boolean(finding.on_engine);
  if (!finding.digest.empty()) json.key("digest").string(finding.digest);
}

}  // namespace ketseal::cli
