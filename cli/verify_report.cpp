#include "cli/verify_report.h"

#include <fmt/core.h>

#include "api/bounds.h"
#include "cli/reports.h"
#include "cli/statement_report.h"

namespace ketseal::cli {
namespace {

using Outcome = SourceCheck::Outcome;

constexpr std::string_view kSignedOnly = "vouched for by the signature alone";

std::string describe_check(const std::optional<SourceCheck>& check, const Provenance& statement) {
  if (!check) {
    return statement.source ? "not checked; `ketseal verify --source FILE` checks it"
                            : "none: the run's input was an op-log";
  }
  switch (check->outcome) {
    case Outcome::same_oplog:
      if (check->understated) {
        return fmt::format(
            "it compiles to this op-log, but the claimed bound is NOT CONFIRMED: this release proves only {}",
            format_bound(check->translation_bound));
      }
      return fmt::format("checked: it compiles to this op-log, with a bound of {}",
                         format_bound(check->translation_bound));
    case Outcome::same_exact_oplog: return "checked: it compiles to this op-log";
    case Outcome::same_couplings: return "checked: it holds the op-log's couplings";
    case Outcome::same_state:
      return fmt::format(
          "checked: it compiles to another op-log here, whose state is {:.2g} away (allowed: {})",
          check->distance, format_bound(check->allowed));
    case Outcome::not_checked: break;
  }
  return "could not be checked: " + check->reason;
}

// What a reader of the first line alone must not miss.
std::string_view caveat(const std::optional<SourceCheck>& check) {
  if (check && check->outcome == Outcome::not_checked) return ", but the source was NOT CHECKED";
  return check && check->understated ? ", but the claimed translation bound is NOT CONFIRMED" : "";
}

void print_probe(Output& output, uint64_t cases) {
  output.field("  probe", fmt::format("the recorded answers to {} are right", count_of(cases, "case")));
}

void print_origin(Output& output, const VerifiedProvenance& run, const Provenance& statement) {
  print_implementations(output, statement);
  for (const VerifiedConformance& cited : run.conformance) {
    output.field("  conformance",
                 fmt::format("{} verifies, signed by {}", cited.path.string(), fingerprint(cited.signer)));
  }
  if (run.conformance.empty() && !statement.conformance.empty())
    output.field("  conformance", "cited, but not checked; --require-conformance checks it");
}

void print(Output& output, const VerifiedRun& run, const std::optional<SourceCheck>& check) {
  const RunStatement& statement = run.statement;
  output.line(fmt::format("verified: signed by {}{}", fingerprint(run.signer), caveat(check)));
  output.line();
  output.line("proved by replay");
  output.field("  op-log", run.oplog_path.string() + ": " + describe(run.log));
  output.field("  op-log digest", statement.oplog_digest);
  output.field("  state digest", statement.results.state_digest);
  output.field("  results", describe_results(statement));
  output.field("  rounding bound", format_bound(statement.error_bound.rounding));
  print_probe(output, run.probe_cases);
  output.line();
  output.line(kSignedOnly);
  print_origin(output, run, statement);
  output.line();
  output.line("translation from the source");
  if (const auto& source = statement.source) {
    output.field("  claimed bound",
                 fmt::format("{}, for {}, by compiler {}", format_bound(statement.error_bound.translation),
                             source->name, source->release));
  }
  output.field("  source", describe_check(check, statement));
}

void print_results(Output& output, const VerifiedBatch& run) {
  const BatchStatement& statement = run.statement;
  output.field(fmt::format("  {}", root_label(statement)), statement.root);
  output.field("  results", describe_results(statement));
  if (const auto* totals = std::get_if<TotalsRecord>(&statement.record)) {
    const int32_t denominator = std::get<temper::Oplog>(run.log).field.denominator;
    output.field("  totals", (run.complete() ? "" : "NOT CHECKED: ") + describe(*totals, denominator));
  }
  if (!run.data) return;
  const auto& [shots, observables] = *run.data;
  output.field("  data", fmt::format("{} exactly these shots",
                                     observables ? fmt::format("{} and {} hold", shots.path.string(),
                                                               observables->path.string())
                                                 : shots.path.string() + " holds"));
}

void print(Output& output, const VerifiedBatch& run, const std::optional<SourceCheck>& check) {
  const BatchStatement& statement = run.statement;
  const std::string share = fmt::format("{} of {} parts", run.parts.size(), statement.parts.size());
  output.line(fmt::format("{}: signed by {}{}", run.complete() ? "verified" : "PARTIAL CHECK of " + share,
                          fingerprint(run.signer), caveat(check)));
  output.line();
  output.line("proved by replay");
  output.field("  op-log", run.oplog_path.string() + ": " + describe(size_of(run.log)));
  output.field("  op-log digest", statement.oplog_digest);
  if (run.complete()) {
    print_results(output, run);
  } else {
    output.field("  spot check",
                 fmt::format("{} of {} {}s, in {} chosen at random", run.replayed_items(),
                             statement.batch.count, statement.item(), count_of(run.parts.size(), "part")));
  }
  print_probe(output, run.probe_cases);
  output.line();
  output.line(kSignedOnly);
  if (!run.complete()) print_results(output, run);
  print_origin(output, run, statement);
  if (!statement.source && !check) return;
  output.line();
  output.line("translation from the source");
  if (const auto& source = statement.source)
    output.field("  claimed", fmt::format("{}, by compiler {}", brief(source->name), brief(source->release)));
  output.field("  source", describe_check(check, statement));
}

void print(Output& output, const VerifiedConformance& conformance) {
  output.line("verified: a conformance certificate, signed by " + fingerprint(conformance.signer));
  output.line();
  output.line("recomputed");
  print_probe(output, conformance.probe_cases);
  output.line();
  output.line(kSignedOnly);
  print_fields(output, conformance.statement);
}

void print(Output& output, const VerifiedAudit& audit) {
  output.line(fmt::format("verified: the record of an audit that {}, signed by {}",
                          audit.statement.passes() ? "passed" : "FAILED", fingerprint(audit.signer)));
  output.line();
  output.line(kSignedOnly);
  print_fields(output, audit.statement);
}

Json& start_object(Json& json, std::string_view kind, const PublicKey& signer) {
  json.object().key("verified").boolean(true).key("kind").string(kind);
  return json.key("signer").string(fingerprint(signer));
}

void write(Json& json, const VerifiedConformance& conformance) {
  start_object(json, "conformance", conformance.signer);
  json.key("replayed").object().key("probe_cases").integer(conformance.probe_cases).end();
  write_members(json.key("signed_only").object(), conformance.statement);
  json.end().end();
}

void write(Json& json, const VerifiedAudit& audit) {
  write_members(start_object(json, "audit", audit.signer).key("signed_only").object(), audit.statement);
  json.end().end();
}

void write_check(Json& json, const SourceCheck& check) {
  json.key("source_checked").boolean(check.outcome != Outcome::not_checked);
  json.key("source_check").object().key("outcome");
  switch (check.outcome) {
    case Outcome::same_oplog:
      json.string("same_oplog").key("translation_bound").real(check.translation_bound);
      json.key("understated").boolean(check.understated);
      break;
    case Outcome::same_exact_oplog: json.string("same_oplog"); break;
    case Outcome::same_couplings: json.string("same_couplings"); break;
    case Outcome::same_state:
      json.string("same_state").key("distance").real(check.distance).key("allowed").real(check.allowed);
      break;
    case Outcome::not_checked: json.string("not_checked").key("reason").string(check.reason); break;
  }
  json.end();
}

Json& write_source(Json& json, const SourceRecord& source) {
  json.key("source").string(source.name).key("source_digest").string(source.digest);
  return json.key("release").string(source.release);
}

// Ends the open object of what is signed only.
void write_origin(Json& json, const VerifiedProvenance& run, const Provenance& statement) {
  write_implementations(json, statement);
  write_strings(json, "cites", statement.conformance);
  json.end();

  if (!run.conformance.empty()) {
    json.key("conformance").array();
    for (const VerifiedConformance& cited : run.conformance)
      json.object()
          .key("path")
          .string(cited.path.string())
          .key("signer")
          .string(fingerprint(cited.signer))
          .end();
    json.end();
  }
}

void write(Json& json, const VerifiedRun& run, const std::optional<SourceCheck>& check) {
  const RunStatement& statement = run.statement;
  start_object(json, "run", run.signer);

  json.key("replayed").object().key("oplog").string(run.oplog_path.string());
  json.key("oplog_digest").string(statement.oplog_digest);
  json.key("state_digest").string(statement.results.state_digest);
  json.key("width").integer(statement.width).key("rounding_bound").real(statement.error_bound.rounding);
  json.key("shots").integer(statement.request.shots);
  if (statement.seeded) json.key("seed").integer(statement.request.seed);
  json.key("probe_cases").integer(run.probe_cases).end();

  write_origin(json.key("signed_only").object(), run, statement);
  if (statement.source) {
    json.key("translation").object().key("claimed_bound").real(statement.error_bound.translation);
    write_source(json, *statement.source).end();
  }
  if (check) write_check(json, *check);
  json.end();
}

void write_spot(Json& json, const VerifiedBatch& run) {
  json.key("total_parts").integer(run.statement.parts.size()).key("parts").array();
  for (const uint64_t number : run.parts) {
    const Batch part = run.statement.part(number);
    json.object().key("number").integer(number).key("first").integer(part.first);
    json.key("count").integer(part.count).end();
  }
  json.end();
}

void write(Json& json, const VerifiedBatch& run, const std::optional<SourceCheck>& check) {
  const BatchStatement& statement = run.statement;
  start_object(json, statement.kind(), run.signer).key("partial").boolean(!run.complete());
  if (statement.is_frames()) json.key("data_checked").boolean(run.data.has_value());

  json.key("replayed").object().key("oplog").string(run.oplog_path.string());
  json.key("oplog_digest").string(statement.oplog_digest).key("probe_cases").integer(run.probe_cases);
  if (run.complete()) {
    write_results(json, statement);
  } else {
    write_spot(json, run);
  }
  json.end().key("signed_only").object();
  if (!run.complete()) write_results(json, statement);
  write_origin(json, run, statement);

  if (statement.source) write_source(json.key("translation").object(), *statement.source).end();
  if (check) write_check(json, *check);
  json.end();
}

}  // namespace

void report(Output& output, const Verified& verified, const std::optional<SourceCheck>& check) {
  const auto report_one = [&](const auto& one, const auto&... more) {
    if (Json json(output); output.json) {
      write(json, one, more...);
    } else {
      print(output, one, more...);
    }
  };
  if (const auto* run = std::get_if<VerifiedRun>(&verified)) report_one(*run, check);
  if (const auto* batch = std::get_if<VerifiedBatch>(&verified)) report_one(*batch, check);
  if (const auto* conformance = std::get_if<VerifiedConformance>(&verified)) report_one(*conformance);
  if (const auto* audit = std::get_if<VerifiedAudit>(&verified)) report_one(*audit);
}

}  // namespace ketseal::cli
