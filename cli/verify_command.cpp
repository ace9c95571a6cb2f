#include <fmt/core.h>

#include "api/bounds.h"
#include "api/verify.h"
#include "cli/commands.h"
#include "cli/reports.h"

namespace ketseal::cli {
namespace {

using Outcome = SourceCheck::Outcome;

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

std::string describe_check(const std::optional<SourceCheck>& check, const RunStatement& statement) {
  if (!check) {
    return statement.source ? "not checked; `ketseal verify --source FILE` checks it"
                            : "none: the run's input was an op-log";
  }
  switch (check->outcome) {
    case Outcome::same_oplog:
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

void print(Output& output, const VerifiedRun& run, const std::optional<SourceCheck>& check) {
  const RunStatement& statement = run.statement;
  output.line("verified: signed by " + fingerprint(run.signer));
  output.line();
  output.line("proved by replay");
  output.field("  op-log", run.oplog_path.string() + ": " + describe(run.log));
  output.field("  op-log digest", statement.oplog_digest);
  output.field("  state digest", statement.results.state_digest);
  output.field("  results", describe_results(statement));
  output.field("  rounding bound", format_bound(statement.error_bound.rounding));
  output.field("  probe",
               fmt::format("the recorded answers to {} are right", count_of(run.probe_cases, "case")));
  output.line();
  output.line("vouched for by the signature alone");
  for (const ProbedImplementation& probed : statement.implementations) {
    output.field("  device", probed.implementation.backend + ": " + describe(probed.implementation));
    output.field("  implementation", probed.implementation.implementation_id);
    output.field("  build id", probed.implementation.build_id);
  }
  output.line();
  output.line("translation from the source");
  if (const auto& source = statement.source) {
    output.field("  claimed bound",
                 fmt::format("{}, for {}, by compiler {}", format_bound(statement.error_bound.translation),
                             source->name, source->release));
  }
  output.field("  source", describe_check(check, statement));
}

void write_check(Json& json, const SourceCheck& check) {
  json.key("source_check").object().key("outcome");
  switch (check.outcome) {
    case Outcome::same_oplog:
      json.string("same_oplog").key("translation_bound").real(check.translation_bound);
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
  json.object().key("verified").boolean(true).key("signer").string(fingerprint(run.signer));

  json.key("replayed").object().key("oplog").string(run.oplog_path.string());
  json.key("oplog_digest").string(statement.oplog_digest);
  json.key("state_digest").string(statement.results.state_digest);
  json.key("width").integer(statement.width).key("rounding_bound").real(statement.error_bound.rounding);
  json.key("shots").integer(statement.request.shots);
  if (statement.seeded) json.key("seed").integer(statement.request.seed);
  json.key("probe_cases").integer(run.probe_cases).end();

  json.key("signed_only").object().key("implementations").array();
  for (const ProbedImplementation& probed : statement.implementations) {
    write_members(json.object(), probed.implementation);
    json.end();
  }
  json.end().end();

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
  explicit VerifyCommand(decltype(&check_source) source_checker) : source_checker_(source_checker) {}

  Usage usage() override {
    Usage usage{"verify",
                "Check a certificate's signature, and replay its run",
                {{"Options",
                  {{"CERTIFICATE", "", "A .cert.json file", text_into(certificate_), Option::required},
                   {"--pub", "FILE", "Trust this public key; repeatable",
                    [this](const std::string& path) { options_.public_keys.emplace_back(path); },
                    Option::at_least_once},
                   {"--oplog", "FILE", "Replay this op-log (default: the one beside the certificate)",
                    text_into(options_.oplog)},
                   {"--max-work", "N", "Refuse a replay that visits more than N amplitudes",
                    integer_into(options_.max_work, 1, UINT64_MAX)},
                   threads_option(options_.threads)}}},
                {"verify result.cert.json --pub lab.pub"}};
    if (source_checker_ == nullptr) return usage;
    usage.groups.push_back(
        {"Source",
         {{"--source", "FILE", "Also check that the op-log comes from this circuit", text_into(source_)},
          {"--device", "DEVICE", "Where to compare states, if another release compiled it (default: auto)",
           text_into(device_.device)}}});
    usage.examples.emplace_back("verify result.cert.json --pub lab.pub --source circuit.qasm");
    return usage;
  }

  void run(Output& output) override {
    const VerifiedRun verified = verify(certificate_, options_);
    std::optional<SourceCheck> check;
    device_.threads = options_.threads;
    if (source_) check = source_checker_(verified, *source_, device_);
    if (check && check->outcome == Outcome::not_checked) {
      tell("note", "the source could not be checked: " + check->reason);
    }
    if (Json json(output); output.json) {
      write(json, verified, check);
    } else {
      print(output, verified, check);
    }
  }

  void describe_failure(Json& json) const override { json.key("verified").boolean(false); }

 private:
  decltype(&check_source) source_checker_;
  std::string certificate_;
  VerifyOptions options_;
  std::optional<std::string> source_;
  DeviceOptions device_;
};

}  // namespace

std::unique_ptr<Command> verify_command(decltype(&check_source) source_checker) {
  return std::make_unique<VerifyCommand>(source_checker);
}

}  // namespace ketseal::cli
