#include "api/conform.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <memory>

#include "api/outputs.h"
#include "conformance/child.h"
#include "conformance/parting.h"
#include "conformance/protocol.h"
#include "conformance/subjects.h"

namespace ketseal {
namespace {

using namespace conformance;
using Result = JunitCase::Result;

constexpr uint64_t kAnswerFileBytes = uint64_t{1} << 28;
// A command that gives no answer this many times in a row is not asked again.
constexpr unsigned kBreakdowns = 3;

struct Question {
  Case test;
  std::vector<GateCall> calls;
};

std::vector<Question> questions(const ConformOptions& options) {
  std::vector<Question> all;
  if (!options.tolerance) {
    for (Case& test : vectors()) all.push_back({std::move(test)});
    return all;
  }
  for (const auto& [calls, log] : standard_gate_tests())
    all.push_back({make_case("gates/" + calls.back().name, "", text_of(log)), calls});
  return all;
}

// Nothing is lost by replacing an earlier report, or by writing to a device or a pipe.
Overwrite junit_overwrite(const std::filesystem::path& path, const ConformOptions& options) {
  std::error_code missing;
  if (std::filesystem::is_other(path, missing)) return Overwrite::always;
  std::string start(128, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const bool is_report = start.starts_with("<?xml") && start.find("<testsuite") != std::string::npos;
  return is_report ? Overwrite::always : options.overwrite;
}

void check_kind(const Declaration& declaration, const ConformOptions& options) {
  if (declaration.floating == options.tolerance.has_value()) return;
  throw Error(ErrorKind::usage, declaration.floating
                                    ? "the implementation works in floating point, and so needs --tolerance T"
                                    : "the implementation is exact, and so takes no --tolerance");
}

// What the protocol carries of the reference's answer.
Answer due_answer(const Oplog& log, const Request& request, Detail /*detail*/) {
  Answer answer = reference(1)(log, request, Detail::state);
  answer.results = {};
  return answer;
}

Answer no_answer(std::string reason) {
  return {.fault = std::string(kNoAnswer), .reason = std::move(reason)};
}

// A malformed op-log has no header, and no state is right for it.
Answer reply_to(const Case& test, JsonValue line, const Request& request, bool floating) {
  if (!test.log && line.find("amplitudes")) return {};
  return read_reply(line, test.name, test.log ? test.log->header : Header{}, request.shots, floating);
}

// `ask_again` runs prefixes of the op-log, and is empty where nobody is there to ask.
ConformResult judge(const Case& test, const Answer& given, const Subject& ask_again,
                    const ConformOptions& options) {
  ConformResult result{{test.group(), test.name, Result::failed, given.reason}};
  // A declaration cannot list gates, so a floating-point simulator skips those that it lacks.
  if (given.fault == kSkipped && options.tolerance) result.check.result = Result::skipped;
  if (given.fault == kSkipped && !options.tolerance)
    result.check.message = "it skipped a case that its declaration covers: " + given.reason;
  if (given.fault == kSkipped || given.fault == kNoAnswer) return result;

  result.difference = test.log ? compare(given, due_answer(*test.log, test.request, Detail::state),
                                         test.log->header.width, options.tolerance)
                               : compare(given, test.expected, 32);
  if (!result.difference) return {{test.group(), test.name}};
  if (test.log && ask_again) {
    if (auto parting = find_parting(ask_again, due_answer, *test.log, test.request, options.tolerance))
      result.difference = parting;
  }
  result.check.message = describe(*result.difference, "the implementation", "the reference");
  if (!test.catches.empty()) result.check.message += "; this vector catches " + test.catches;
  return result;
}

ConformReport judge_all(const Declaration& declaration, const ConformOptions& options,
                        const std::function<ConformResult(const Question&)>& judge_one) {
  check_kind(declaration, options);
  ConformReport report{declaration.name};
  std::vector<JunitCase> checks;
  for (const Question& question : questions(options)) {
    const Case& test = question.test;
    const auto start = std::chrono::steady_clock::now();
    const std::optional<std::string> reason = unsupported(declaration, test);
    ConformResult result =
        reason ? ConformResult{{test.group(), test.name, Result::skipped, *reason}} : judge_one(question);
    result.check.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    checks.push_back(result.check);
    report.results.push_back(std::move(result));
  }
  if (options.junit) {
    const std::string xml = junit_xml("ketseal conform " + declaration.name, checks);
    write_files({{*options.junit, [&](const Sink& sink) { sink(xml); }}},
                junit_overwrite(*options.junit, options));
  }
  return report;
}

// A command, which is started again whenever it has failed to answer.
class Conversation {
 public:
  Conversation(const std::vector<std::string>& command, double timeout)
      : command_(command), timeout_(timeout) {
    try {
      start();
    } catch (const Error& error) {
      if (error.kind == ErrorKind::file) throw;
      throw Error(ErrorKind::check, fmt::format("the command did not declare itself: {}", error.what()));
    }
  }

  const Declaration& declaration() const { return declaration_; }

  Answer ask(const Case& test, std::string_view oplog, const Request& request,
             std::span<const GateCall> calls) {
    if (breakdowns_ >= kBreakdowns)
      return no_answer(fmt::format("not asked, after {} requests in a row had no answer", kBreakdowns));
    try {
      if (!child_) start();
      Answer answer = reply_to(test, exchange(request_line(test.name, oplog, request, calls)), request,
                               declaration_.floating);
      breakdowns_ = 0;
      return answer;
    } catch (const Error& error) {
      child_.reset();
      ++breakdowns_;
      return no_answer(error.what());
    }
  }

 private:
  void start() {
    child_ = std::make_unique<Child>(command_);
    lines_ = 0;
    declaration_ = read_declaration(exchange(""));
  }

  JsonValue exchange(std::string_view text) {
    line_ = child_->exchange(text, timeout_);
    return document_.parse(line_, ++lines_);
  }

  const std::vector<std::string>& command_;
  std::chrono::duration<double> timeout_;
  std::unique_ptr<Child> child_;
  Declaration declaration_;
  JsonDocument document_{"its output"};
  std::string line_;
  uint64_t lines_ = 0;
  unsigned breakdowns_ = 0;
};

struct NumberedLine {
  std::string_view text;
  uint64_t number = 0;
};

std::vector<NumberedLine> filled_lines(std::string_view text) {
  std::vector<NumberedLine> lines;
  for (uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.find_first_not_of(" \t\r") != std::string_view::npos) lines.push_back({line, number});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace

uint64_t ConformReport::count(Result result) const {
  return static_cast<uint64_t>(
      std::ranges::count(results, result, [](const ConformResult& one) { return one.check.result; }));
}

bool ConformReport::conforms() const {
  return count(Result::passed) > 0 && count(Result::failed) == 0;
}

ConformReport conform_by_command(const std::vector<std::string>& command, const ConformOptions& options) {
  if (command.empty()) throw Error(ErrorKind::usage, "found no command to test");
  if (options.junit)
    check_outputs({{*options.junit}}, {command.begin(), command.end()},
                  junit_overwrite(*options.junit, options));
  Conversation conversation(command, options.timeout);
  return judge_all(conversation.declaration(), options, [&](const Question& question) {
    const Case& test = question.test;
    const std::span<const GateCall> calls = question.calls;
    const auto ask_again = [&](const Oplog& prefix, const Request& request, Detail) {
      return conversation.ask(test, text_of(prefix), request,
                              calls.first(std::min(calls.size(), prefix.ops.size())));
    };
    return judge(test, conversation.ask(test, test.text, test.request, calls), ask_again, options);
  });
}

uint64_t export_requests(const std::filesystem::path& path, const ConformOptions& options) {
  const std::vector<Question> all = questions(options);
  const auto write = [&](const Sink& sink) {
    for (const auto& [test, calls] : all) sink(request_line(test.name, test.text, test.request, calls));
  };
  check_outputs({{path, write}}, {}, options.overwrite);
  write_files({{path, write}}, options.overwrite);
  return all.size();
}

ConformReport conform_by_file(const std::filesystem::path& path, const ConformOptions& options) {
  if (options.junit) check_outputs({{*options.junit}}, {path}, junit_overwrite(*options.junit, options));
  const std::string text = read_file(path, kAnswerFileBytes);
  const std::vector<NumberedLine> lines = filled_lines(without_bom(text));
  if (lines.empty())
    throw Error(ErrorKind::input, Position{path.string()},
                "expected a declaration, found the end of the file");
  JsonDocument document(path.string());
  const auto parse = [&](const NumberedLine& line) { return document.parse(line.text, line.number); };
  const Declaration declaration = read_declaration(parse(lines.front()));

  std::map<std::string, NumberedLine> by_id;
  for (const NumberedLine& line : std::span(lines).subspan(1)) {
    const JsonValue id = parse(line)["id"];
    if (!by_id.emplace(id.string(), line).second) id.expected("an id that no earlier line has");
  }
  return judge_all(declaration, options, [&](const Question& question) {
    const Case& test = question.test;
    const auto line = by_id.find(test.name);
    return judge(test,
                 line == by_id.end()
                     ? no_answer("the file has no answer to it")
                     : reply_to(test, parse(line->second), test.request, declaration.floating),
                 {}, options);
  });
}

}  // namespace ketseal
