#include <fmt/core.h>

#include "api/audit.h"
#include "cli/audit_report.h"
#include "cli/commands.h"
#include "cli/statement_report.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

class AuditCommand : public Command {
 public:
  explicit AuditCommand(decltype(&open_engine) engine_opener) : engine_opener_(engine_opener) {}

  Usage usage() override {
    Requirements& requirements = options_.requirements;
    Usage usage{
        "audit",
        "Verify every certificate below a folder",
        {{"Policy",
          {{"FOLDER", "", "Holds *.cert.json files and their op-logs, at any depth", text_into(folder_),
            Option::required},
           {"--pub", "FILE", "Trust this public key; repeatable", list_into(options_.public_keys),
            Option::at_least_once},
           {"--revoked", "FILE", "Fail what this public key signed; repeatable",
            list_into(options_.revoked_keys), Option::repeatable},
           {"--withdrawn-implementation", "ID", "Fail what this implementation computed; repeatable",
            list_into(requirements.withdrawn_implementations), Option::repeatable},
           {"--withdrawn-release", "RELEASE", "Fail what this release or version compiled; repeatable",
            list_into(requirements.withdrawn_releases), Option::repeatable},
           {"--require-conformance", "", "Each run must cite a conformance certificate that passes",
            flag_into(requirements.conformance, true)},
           {"--require-device", "NAME", "All these must have passed conformance on one build; repeatable",
            list_into(requirements.devices), Option::repeatable},
           {"--allow-overlap", "", "Let two certificates hold the same shots or samples",
            flag_into(requirements.allow_overlap, true)}}},
         {"Reports",
          {{"--html", "FILE", "Write a page for a browser", text_into(html_)},
           {"--junit", "FILE", "Write JUnit XML", text_into(junit_)},
           {"--key", "FILE", "Sign the result with this private key", text_into(key_)},
           {"--out", "BASE", "Write it to BASE.cert.json", text_into(base_)},
           passphrase_option(passphrase_),
           {"--force", "", "Let a report replace an existing file",
            flag_into(options_.overwrite, Overwrite::always)}}},
         {"Replay",
          {{"--max-work", "N", "Visit at most N amplitudes for a certificate (default: 2^40)",
            integer_into(options_.max_work, 1, UINT64_MAX)},
           {"--max-memory", "MIB", "Use at most this much memory (default: 90% of what is free)",
            integer_into(max_mebibytes_, 1, UINT64_MAX >> 20)},
           threads_option(options_.threads)}}},
        {"audit archive --pub lab.pub", "audit archive --pub lab.pub --revoked old.pub --html audit.html",
         "audit archive --pub lab.pub --require-conformance --key auditor.key --out audit"}};
    if (engine_opener_ != nullptr) {
      usage.groups.back().options.push_back(
          {"--device", "DEVICE", "Replay on the fast engine, and not by the reference", text_into(device_)});
    }
    return usage;
  }

  void run(Output& output) override {
    if (key_.has_value() != base_.has_value())
      throw Error(ErrorKind::usage, "signing needs both --key FILE and --out BASE");
    if (key_ && base_) options_.signing = {*key_, *base_, passphrase_};
    options_.max_memory = max_mebibytes_ << 20;
    if (html_) options_.outputs.push_back({*html_, write_html});
    if (junit_) options_.outputs.push_back({*junit_, write_junit});
    if (device_) options_.engine = engine_opener_({.device = *device_, .threads = options_.threads});

    const AuditReport& report = report_.emplace(audit(folder_, options_));
    if (!output.json) print_audit(output, report);
    output.flush();

    if (!report.statement.passes())
      throw Error(ErrorKind::check, fmt::format("the audit of {} failed", folder_));
    if (Json json(output); output.json) {
      write_members(json.object(), report);
      json.end();
    }
  }

  void describe_failure(Json& json) const override {
    if (report_) write_members(json, *report_);
  }

 private:
  decltype(&open_engine) engine_opener_;
  std::string folder_;
  AuditOptions options_;
  uint64_t max_mebibytes_ = 0;
  std::optional<std::string> device_;
  std::optional<std::string> html_;
  std::optional<std::string> junit_;
  std::optional<std::string> key_;
  std::optional<std::string> base_;
  Passphrase passphrase_;
  std::optional<AuditReport> report_;
};

}  // namespace

std::unique_ptr<Command> audit_command(decltype(&open_engine) engine_opener) {
  return std::make_unique<AuditCommand>(engine_opener);
}

}  // namespace ketseal::cli
