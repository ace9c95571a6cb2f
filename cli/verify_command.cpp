#include <fmt/core.h>

#include "api/bounds.h"
#include "api/verify.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "cli/statement_report.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

using Outcome = SourceCheck::Outcome;

constexpr std::string_view kSignedOnly = "vouched for by the signature alone";

std::string describe_check(const std::optional<SourceCheck>& check, const RunStatement& statement) {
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
  for (const ProbedImplementation& probed : statement.implementations)
    print_fields(output, probed.implementation);
  for (const VerifiedConformance& cited : run.conformance) {
    output.field("  conformance",
                 fmt::format("{} verifies, signed by {}", cited.path.string(), fingerprint(cited.signer)));
  }
  if (run.conformance.empty() && !statement.conformance.empty())
    output.field("  conformance", "cited, but not checked; --require-conformance checks it");
  output.line();
  output.line("translation from the source");
  if (const auto& source = statement.source) {
    output.field("  claimed bound",
                 fmt::format("{}, for {}, by compiler {}", format_bound(statement.error_bound.translation),
                             source->name, source->release));
  }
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
    case Outcome::same_state:
      json.string("same_state").key("distance").real(check.distance).key("allowed").real(check.allowed);
      break;
    case Outcome::not_checked: json.string("not_checked").key("reason").string(check.reason); break;
  }
  json.end();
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

  write_implementations(json.key("signed_only").object(), statement);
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

  if (const auto& source = statement.source) {
    json.key("translation").object().key("claimed_bound").real(statement.error_bound.translation);
    json.key("source").string(source->name).key("source_digest").string(source->digest);
    json.key("release").string(source->release).end();
  }
  if (check) write_check(json, *check);
  json.end();
}

class VerifyCommand : public Command {
 public:
  VerifyCommand(decltype(&check_source) source_checker, verifier::SpreadReplay spread)
      : source_checker_(source_checker), options_{.spread = std::move(spread)} {}

  Usage usage() override {
    Usage usage{"verify",
                "Check a certificate's signature, and replay its run",
                {{"Options",
                  {{"CERTIFICATE", "", "A .cert.json file", text_into(certificate_), Option::required},
                   {"--pub", "FILE", "Trust this public key; repeatable", list_into(options_.public_keys),
                    Option::at_least_once},
                   {"--oplog", "FILE", "Replay this op-log (default: the one beside the certificate)",
                    text_into(options_.oplog)},
                   {"--require-conformance", "", "The run must cite a conformance certificate that verifies",
                    flag_into(options_.require_conformance, true)},
                   {"--conformance", "FILE", "The same, where that certificate is not beside the run's",
                    list_into(options_.conformance), Option::repeatable},
                   {"--max-work", "N", "Refuse a replay that visits more than N amplitudes",
                    integer_into(options_.max_work, 1, UINT64_MAX)},
                   threads_option(options_.threads)}}},
                {"verify result.cert.json --pub lab.pub"}};
    if (source_checker_ == nullptr) return usage;
    usage.groups.push_back(
        {"Source",
         {{"--source", "FILE", "Also check that the op-log comes from this circuit", text_into(source_)},
          {"--require-source", "", "Fail if that cannot be checked", flag_into(require_source_, true)},
          {"--device", "DEVICE", "Where to compare states, if another release compiled it (default: auto)",
           text_into(device_.device)}}});
    usage.examples.emplace_back("verify result.cert.json --pub lab.pub --source circuit.qasm");
    return usage;
  }

  void run(Output& output) override {
    if (require_source_ && !source_) throw Error(ErrorKind::usage, "--require-source needs --source FILE");
    const Verified verified = source_ ? verify(certificate_, options_) : verify_any(certificate_, options_);
    if (const auto* run = std::get_if<VerifiedRun>(&verified)) report_run(output, *run);
    if (const auto* conformance = std::get_if<VerifiedConformance>(&verified)) report(output, *conformance);
    if (const auto* audit = std::get_if<VerifiedAudit>(&verified)) report(output, *audit);
  }

  void describe_failure(Json& json) const override { json.key("verified").boolean(false); }

 private:
  static void report(Output& output, const auto& verified, const auto&... more) {
    if (Json json(output); output.json) {
      write(json, verified, more...);
    } else {
      print(output, verified, more...);
    }
  }

  void report_run(Output& output, const VerifiedRun& verified) {
    std::optional<SourceCheck> check;
    device_.threads = options_.threads;
    if (source_) check = source_checker_(verified, *source_, device_);
    if (check && check->outcome == Outcome::not_checked) {
      const std::string message = "the source could not be checked: " + check->reason;
      if (require_source_) throw Error(ErrorKind::check, message);
      tell("note", message);
    }
    report(output, verified, check);
  }

  decltype(&check_source) source_checker_;
  std::string certificate_;
  VerifyOptions options_;
  std::optional<std::string> source_;
  bool require_source_ = false;
  DeviceOptions device_;
};

}  // namespace

std::unique_ptr<Command> verify_command(decltype(&check_source) source_checker,
                                        verifier::SpreadReplay spread) {
  return std::make_unique<VerifyCommand>(source_checker, std::move(spread));
}

}  // namespace ketseal::cli
