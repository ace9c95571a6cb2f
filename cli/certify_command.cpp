#include <fmt/core.h>

#include <utility>

#include "api/certify.h"
#include "cli/conformance_commands.h"
#include "cli/engine_options.h"
#include "cli/reports.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

constexpr std::string_view kRow = "{:<14} {:>10} {:>10} {:>8}  {}";

std::string describe_result(const PartReport& part) {
  if (!part.skipped.empty()) return "skipped: " + part.skipped;
  return part.failed ? "FAILED" : "passed";
}

void write_probes(Json& json, const std::vector<ProbeResult>& probes) {
  uint64_t cases = 0;
  json.key("probe").object().key("answers_digests").object();
  for (const auto& [recipe, answers_digest] : probes) {
    json.key(name_of(recipe.routine)).string(answers_digest);
    cases += case_count(recipe);
  }
  json.end().key("cases").integer(cases).end();
}

void write_members(Json& json, const Certification& done) {
  const auto& [statement, parts, checks, failure] = done.report;
  json.key("certified").boolean(done.certificate.has_value()).key("device").string(done.device);
  cli::write_members(json, statement.probed.implementation);
  json.key("seed").integer(statement.seed);
  json.key("suite_digest").string(statement.suite_digest).key("proof_digest").string(statement.proof_digest);
  json.key("parts").array();
  for (const auto& [passed, seconds, failed, skipped] : parts) {
    if (!skipped.empty()) continue;
    json.object().key("name").string(passed.name).key("cases").integer(passed.cases);
    json.key("runs").integer(passed.runs).key("seconds").real(seconds).key("passed").boolean(!failed).end();
  }
  json.end();
  json.key("skipped_parts").object();
  for (const PartReport& part : parts) {
    if (!part.skipped.empty()) json.key(part.passed.name).string(part.skipped);
  }
  json.end();
  write_probes(json, statement.probed.probes);
  json.key("mutants").object().key("total").integer(statement.mutants.total);
  json.key("caught").integer(statement.mutants.caught).key("caught_by").object();
  for (const JunitCase& check : checks) {
    if (check.group == "mutants" && check.result == JunitCase::Result::passed)
      json.key(check.name).string(check.message);
  }
  json.end().end();
  if (done.failing_oplog) json.key("failing_oplog").string(done.failing_oplog->string());
  if (!done.certificate) return;
  json.key("answers_digest").string(statement.answers_digest);
  json.key("certificate").string(done.certificate->string());
}

std::string tuning_words(const DeviceOptions& options) {
  std::string words;
  if (!options.instruction_set.empty()) words += " --instruction-set " + options.instruction_set;
  if (options.multiply == Multiply::portable) words += " --multiply portable";
  if (options.ops_per_dispatch > 0) words += fmt::format(" --ops-per-dispatch {}", options.ops_per_dispatch);
  return words;
}

// Of the command that makes these shots.
std::string sampling_words(const frames::Request& request, const Batch& shots) {
  const auto& [output, skip_reference, sweep] = request;
  std::string words = fmt::format("{} --seed {} --first-shot {} --shots {}",
                                  output == frames::Output::measurements ? "sample" : "detect", shots.seed,
                                  shots.first, shots.count);
  if (output == frames::Output::detectors_and_observables) words += " --append_observables";
  if (skip_reference) words += " --skip_reference_sample";
  for (size_t k = 0; k < sweep.size(); ++k)
    words += fmt::format("{}{}", k == 0 ? " --sweep " : ",", sweep[k]);
  return words;
}

// `temper` refuses the suite's thresholds, which do not follow from their betas.
void print_batch(Output& output, const conformance::BatchCase& test, const std::string& oplog,
                 const std::string& device) {
  output.field("failing op-log", oplog);
  if (const auto* sampling = std::get_if<conformance::Sampling>(&test.work)) {
    output.field("its shots", fmt::format("ketseal {} --in {} --device {}",
                                          sampling_words(sampling->request, test.batch), oplog, device));
  } else {
    output.field("its samples", fmt::format("{} from number {}, with seed {}", test.batch.count,
                                            test.batch.first, test.batch.seed));
  }
  output.field("expected digest", test.expected);
}

void print_summary(Output& output, const Certification& done, const DeviceOptions& options) {
  const auto& [statement, parts, checks, failure] = done.report;
  output.line();
  output.field("device", done.device + ": " + describe(statement.probed.implementation));
  output.field("build id", statement.probed.implementation.build_id);
  output.field("suite digest", statement.suite_digest);
  output.field("seed", std::to_string(statement.seed));
  if (done.certificate) {
    output.field("answers digest", statement.answers_digest);
    output.field("mutants",
                 fmt::format("{} of {} caught", statement.mutants.caught, statement.mutants.total));
    output.field("certificate", done.certificate->string());
  }
  if (!failure || !done.failing_oplog) return;
  if (const auto& test = failure->batch)
    print_batch(output, *test, done.failing_oplog->string(), done.device + tuning_words(options));
  if (!failure->smallest) return;
  const auto& [log, seed, shots] = *failure->smallest;
  output.field("smallest failure", done.failing_oplog->string() + ": " + describe(log));
  output.field("to repeat it", fmt::format("ketseal diff {} --device {}{} --setting {} --seed {} --shots {}",
                                           done.failing_oplog->string(), done.device, tuning_words(options),
                                           failure->setting, seed, shots));
}

class CertifyCommand : public Command {
 public:
  Usage usage() override {
    return {"certify",
            "Run the conformance suite on a device, and sign a certificate if it passes",
            {{"Options",
              {{"--key", "FILE", "The private key to sign with", text_into(options_.key), Option::required},
               {"--out", "BASE", "Write BASE.cert.json", text_into(options_.base), Option::required},
               passphrase_option(options_.passphrase),
               {"--seed", "S", "Fix the random op-logs and the probe (default: a new seed, which is printed)",
                integer_into(options_.seed, 0, UINT64_MAX)},
               {"--require-hardware", "", "Refuse any device but a GPU",
                flag_into(options_.require_hardware, true)},
               {"--junit", "FILE", "Also write a JUnit XML report", text_into(options_.junit)},
               force_option(options_.overwrite)}},
             device_options(options_.device),
             tuning_options(options_.device)},
            {"certify --device cpu --key lab.key --out cpu",
             "certify --device vulkan --require-hardware --key lab.key --out gpu --junit gpu.xml"}};
  }

  void run(Output& output) override {
    bool started = false;
    options_.part_ended = [&](const PartReport& part) {
      if (output.json) return;
      if (!std::exchange(started, true))
        output.line(fmt::format(kRow, "part", "cases", "runs", "seconds", "result"));
      output.line(fmt::format(kRow, part.passed.name, part.passed.cases, part.passed.runs,
                              fmt::format("{:.1f}", part.seconds), describe_result(part)));
      output.flush();
    };
    const Certification& done = done_.emplace(certify(options_));
    if (!output.json) print_summary(output, done, options_.device);
    output.flush();
    if (const auto& failure = done.report.failure)
      throw Error(ErrorKind::check, "nothing is signed: " + failure->message);
    if (!output.json) return;
    Json json(output);
    write_members(json.object(), done);
    json.end();
  }

  void describe_failure(Json& json) const override {
    if (done_) write_members(json, *done_);
  }

 private:
  CertifyOptions options_;
  std::optional<Certification> done_;
};

}  // namespace

std::unique_ptr<Command> certify_command() {
  return std::make_unique<CertifyCommand>();
}

}  // namespace ketseal::cli
