#include "api/verify.h"
#include "cli/commands.h"
#include "cli/shot_options.h"
#include "cli/verify_report.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

Setter path_into(std::filesystem::path& path) {
  return [&path](const std::string& name) {
    if (name.empty()) expected("a file name", name);
    path = name;
  };
}

class VerifyCommand : public Command {
 public:
  VerifyCommand(decltype(&check_source) source_checker, verifier::SpreadReplay spread)
      : source_checker_(source_checker), options_{.spread = std::move(spread)} {}

  Usage usage() override {
    Usage usage{
        "verify",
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
           threads_option(options_.threads)}},
         {"Shots and samples",
          {{"--spot", "N", "Replay only N parts, chosen at random: a partial check",
            integer_into(options_.spot, 1, UINT64_MAX)},
           {"--data", "FILE", "This file must hold the shots that were signed", path_into(data_.path)},
           {"--data-format", "FORMAT", "Its format (default: as its extension says, or else 01)",
            format_into(data_.format)},
           {"--obs-data", "FILE", "Their observables, if they are not in that file",
            path_into(observables_.path)},
           {"--obs-data-format", "FORMAT", "Its format, with the same default",
            format_into(observables_.format)}}}},
        {"verify result.cert.json --pub lab.pub",
         "verify shots.cert.json --pub lab.pub --data shots.b8 --spot 16"}};
    if (source_checker_ == nullptr) return usage;
    usage.groups.push_back(
        {"Source",
         {{"--source", "FILE", "Also check that the op-log comes from this circuit or couplings file",
           text_into(source_)},
          {"--require-source", "", "Fail if that cannot be checked", flag_into(require_source_, true)},
          {"--device", "DEVICE", "Where to compare states, if another release compiled it (default: auto)",
           text_into(device_.device)}}});
    usage.examples.emplace_back("verify result.cert.json --pub lab.pub --source circuit.qasm");
    return usage;
  }

  void run(Output& output) override {
    if (require_source_ && !source_) throw Error(ErrorKind::usage, "--require-source needs --source FILE");
    options_.data = shot_files();
    const Verified verified = verify_any(certificate_, options_);
    report(output, verified, source_ ? std::optional(check(verified, *source_)) : std::nullopt);
  }

  void describe_failure(Json& json) const override { json.key("verified").boolean(false); }

 private:
  std::optional<ShotFiles> shot_files() const {
    const bool has_observables = !observables_.path.empty();
    if (observables_.format && !has_observables)
      throw Error(ErrorKind::usage, "--obs-data-format needs --obs-data FILE");
    if (!data_.path.empty())
      return ShotFiles{data_, has_observables ? std::optional(observables_) : std::nullopt};
    if (data_.format || has_observables)
      throw Error(ErrorKind::usage, "--data-format and --obs-data need --data FILE");
    return std::nullopt;
  }

  SourceCheck check(const Verified& verified, const std::string& source) {
    device_.threads = options_.threads;
    SourceCheck found = source_checker_(verified, source, device_);
    if (found.outcome != SourceCheck::Outcome::not_checked) return found;
    const std::string message = "the source could not be checked: " + found.reason;
    if (require_source_) throw Error(ErrorKind::check, message);
    tell("note", message);
    return found;
  }

  decltype(&check_source) source_checker_;
  std::string certificate_;
  VerifyOptions options_;
  std::optional<std::string> source_;
  bool require_source_ = false;
  DeviceOptions device_;
  ShotFile data_;
  ShotFile observables_;
};

}  // namespace

std::unique_ptr<Command> verify_command(decltype(&check_source) source_checker,
                                        verifier::SpreadReplay spread) {
  return std::make_unique<VerifyCommand>(source_checker, std::move(spread));
}

}  // namespace ketseal::cli
