#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "api/conform.h"
#include "cli/conformance_commands.h"
#include "cli/engine_options.h"
#include "cli/reports.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

using Result = JunitCase::Result;

constexpr size_t kPrintedFailures = 10;

// Amplitudes lie within 1 of 0, so a tolerance of 1 or more would test next to nothing.
double parse_distance(std::string_view text) {
  double value = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
  if (!whole || !(value > 0 && value < 1)) expected("a number between 0 and 1", text);
  return value;
}

void print_table(Output& output, const ConformReport& report) {
  constexpr std::string_view kRow = "{:<14} {:>8} {:>8} {:>8}";
  std::map<std::string, std::map<Result, uint64_t>> groups;
  for (const auto& [check, difference] : report.results) ++groups[check.group][check.result];
  output.line(fmt::format(kRow, "group", "passed", "failed", "skipped"));
  for (auto& [group, counts] : groups)
    output.line(
        fmt::format(kRow, group, counts[Result::passed], counts[Result::failed], counts[Result::skipped]));
  output.line();
}

void print_exceptions(Output& output, const ConformReport& report) {
  std::map<std::string, std::vector<std::string>> skipped;
  size_t failures = 0;
  for (const auto& [check, difference] : report.results) {
    if (check.result == Result::skipped) skipped[check.message].push_back(check.name);
    if (check.result == Result::failed && ++failures <= kPrintedFailures)
      output.field("failed", check.name + ": " + check.message);
  }
  if (failures > kPrintedFailures)
    output.field("failed", fmt::format("{} more, which --json lists", failures - kPrintedFailures));
  for (const auto& [reason, names] : skipped) {
    output.field("skipped",
                 fmt::format("{}{}: {}", names.front(),
                             names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "", reason));
  }
}

class ConformCommand : public Command {
 public:
  Usage usage() override {
    return {"conform",
            "Test another implementation against the vectors",
            {{"Options",
              {{"COMMAND", "", "After --, a program that speaks the protocol, and its arguments",
                [this](const std::string& word) { command_.push_back(word); }, Option::repeatable},
               {"--tolerance", "T", "Test a floating-point simulator on the standard gates, to within T",
                [this](const std::string& text) { options_.tolerance = parse_distance(text); }},
               {"--timeout", "SECONDS",
                fmt::format("Wait this long for each answer (default: {})", options_.timeout),
                integer_into(options_.timeout, 1, 86400)},
               {"--junit", "FILE", "Also write a JUnit XML report", text_into(options_.junit)},
               force_option(options_.overwrite)}},
             {"Through files, in place of a command",
              {{"--export", "FILE", "Write every request to this file", text_into(requests_)},
               {"--answers", "FILE", "Check this file of answers to them", text_into(answers_)}}}},
            {"conform -- python3 examples/conform/exact.py",
             "conform --tolerance 1e-9 -- python3 examples/conform/qiskit_gates.py",
             "conform --export requests.jsonl", "conform --answers answers.jsonl"}};
  }

  void run(Output& output) override {
    if (std::ranges::count(std::vector{!command_.empty(), requests_.has_value(), answers_.has_value()},
                           true) != 1)
      throw Error(ErrorKind::usage, "expected one of -- COMMAND, --export FILE and --answers FILE");
    if (requests_) return write_requests(output, *requests_);

    const ConformReport& report = report_.emplace(answers_ ? conform_by_file(*answers_, options_)
                                                           : conform_by_command(command_, options_));
    if (!output.json) print(output, report);
    if (!report.conforms()) {
      const uint64_t failed = report.count(Result::failed);
      throw Error(ErrorKind::check,
                  failed > 0 ? count_of(failed, "case") + " failed" : "every case was skipped");
    }
    if (!output.json) return;
    Json json(output);
    write_report(json.object(), report);
    json.end();
  }

  void describe_failure(Json& json) const override {
    if (report_) write_report(json, *report_);
  }

 private:
  void write_requests(Output& output, const std::string& path) const {
    const uint64_t count = export_requests(path, options_);
    if (output.json) {
      Json(output).object().key("file").string(path).key("requests").integer(count).end();
    } else {
      output.field("requests", fmt::format("{}: {}", path, count_of(count, "line")));
    }
  }

  std::string verdict(const ConformReport& report) const {
    if (!report.conforms()) return "does not conform";
    return options_.tolerance ? fmt::format("within {}", *options_.tolerance) : "exact";
  }

  void print(Output& output, const ConformReport& report) const {
    print_table(output, report);
    print_exceptions(output, report);
    output.field("implementation", report.implementation);
    output.field("result", fmt::format("{}: {} passed, {} failed, {} skipped", verdict(report),
                                       report.count(Result::passed), report.count(Result::failed),
                                       report.count(Result::skipped)));
    output.flush();
  }

  void write_report(Json& json, const ConformReport& report) const {
    json.key("implementation").string(report.implementation).key("verdict").string(verdict(report));
    json.key("passed").integer(report.count(Result::passed));
    for (const auto& [key, result] : {std::pair("failed", Result::failed), {"skipped", Result::skipped}}) {
      json.key(key).array();
      for (const auto& [check, difference] : report.results) {
        if (check.result != result) continue;
        json.object().key("name").string(check.name).key("message").string(check.message);
        if (difference) write_members(json, *difference);
        json.end();
      }
      json.end();
    }
  }

  std::vector<std::string> command_;
  std::optional<std::string> requests_;
  std::optional<std::string> answers_;
  ConformOptions options_;
  std::optional<ConformReport> report_;
};

}  // namespace

std::unique_ptr<Command> conform_command() {
  return std::make_unique<ConformCommand>();
}

}  // namespace ketseal::cli
