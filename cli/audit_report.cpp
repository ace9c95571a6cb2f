#include "cli/audit_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/reports.h"
#include "cli/statement_report.h"
#include "support/junit.h"

namespace ketseal::cli {
namespace {

using verifier::Remark;

// A terminal gets the start of a long list, and the other reports all of it.
constexpr size_t kListed = 50;

void print_rest(Output& output, size_t total) {
  if (total > kListed)
    output.line(fmt::format("  and {} more; --json, --junit and --html list all", total - kListed));
  if (total > 0) output.line();
}

void print_remarks(Output& output, std::string_view title, const std::vector<Remark>& remarks) {
  if (!remarks.empty()) output.line(title);
  for (size_t k = 0; k < std::min(remarks.size(), kListed); ++k) {
    const auto& [path, text] = remarks[k];
    output.line(text.empty() ? "  " + path : fmt::format("  {}  ({})", path, text));
  }
  print_rest(output, remarks.size());
}

void print_failures(Output& output, const std::vector<Examined>& certificates) {
  size_t failures = 0;
  for (const Examined& certificate : certificates) {
    if (certificate.passed() || ++failures > kListed) continue;
    if (failures == 1) output.line("certificates that failed");
    output.line("  " + certificate.path);
    for (const std::string& fault : faults_of(certificate)) output.line("      " + fault);
  }
  print_rest(output, failures);
}

template <class Answer>
std::string tally(const std::vector<Finding>& findings, Answer Finding::*question) {
  std::string text;
  for (const auto& [answer, count] : count_answers(findings, question))
    text += answer == Answer::yes ? fmt::format("{} yes", count)
                                  : fmt::format("; {} {}", count, describe(answer));
  return text;
}

void write_remarks(Json& json, std::string_view key, const std::vector<Remark>& remarks) {
  json.key(key).array();
  for (const auto& [path, text] : remarks) {
    json.object().key("path").string(path);
    if (!text.empty()) json.key("reason").string(text);
    json.end();
  }
  json.end();
}

void write_certificate(Json& json, const Examined& certificate) {
  write_members(json.object(), static_cast<const Finding&>(certificate));
  if (!certificate.reason.empty()) json.key("reason").string(certificate.reason);
  if (!certificate.signer.empty()) json.key("signer").string(certificate.signer);
  if (!certificate.oplog.empty()) json.key("oplog").string(certificate.oplog);
  if (certificate.statement) {
    json.key("kind").string(kind_of(*certificate.statement)).key("claims").object();
    std::visit([&](const auto& statement) { write_members(json, statement); }, *certificate.statement);
    json.end();
  }
  json.end();
}

}  // namespace

std::string_view describe_replayed(const Examined& certificate) {
  if (!certificate.statement || certificate.provenance() != nullptr) return describe(certificate.replayed);
  if (certificate.replayed == Replayed::yes) return "content holds";
  return certificate.replayed == Replayed::missing ? "certificates missing" : describe(certificate.replayed);
}

std::vector<std::string> faults_of(const Examined& certificate) {
  std::vector<std::string> faults;
  if (certificate.replayed != Replayed::yes)
    faults.push_back(fmt::format("{}: {}", describe_replayed(certificate), certificate.reason));
  // A file with no envelope has no signature to speak of.
  if (certificate.trust != Trust::yes && !certificate.digest.empty()) {
    const std::string_view link = certificate.trust == Trust::revoked ? ": " : ": it names the key ";
    faults.push_back(fmt::format("{}{}{}", describe(certificate.trust),
                                 certificate.signer.empty() ? "" : link, certificate.signer));
  }
  for (const std::string& objection : certificate.objections)
    faults.push_back("against policy: " + objection);
  return faults;
}

void print_audit(Output& output, const AuditReport& report) {
  const AuditStatement& statement = report.statement;
  print_remarks(output, "op-logs that no certificate covers", report.details.uncovered);
  print_remarks(output, "not followed", report.details.skipped);
  print_remarks(output, "remarks", report.details.remarks);
  print_failures(output, report.details.certificates);
  if (!statement.problems.empty()) output.line("problems of the archive");
  for (size_t k = 0; k < std::min(statement.problems.size(), kListed); ++k)
    output.line("  " + statement.problems[k]);
  print_rest(output, statement.problems.size());

  output.field("results replay", tally(statement.findings, &Finding::replayed));
  output.field("signer trusted", tally(statement.findings, &Finding::trust));
  output.field("replayed by", fmt::format("{}; {}", describe_replay(statement),
                                          count_of(report.details.replays, "distinct run")));
  if (!report.details.common_build.empty())
    output.field("required devices", "all passed on build " + brief(report.details.common_build));
  for (const auto& [name, device, path] : report.details.devices_met)
    output.field("  " + name, fmt::format("{}, in {}", brief(device), path));
  if (count_answers(statement.findings, &Finding::replayed).contains(Replayed::over_limits))
    output.field("limits", "--max-work and --max-memory raise those of a replay");
  output.field("archive digest", statement.archive_digest());
  if (report.certificate) output.field("certificate", report.certificate->string());
  output.line();
  output.line(describe_verdict(statement));
}

void write_members(Json& json, const AuditReport& report) {
  write_members(json, report.statement);
  json.key("replays").integer(report.details.replays);
  if (!report.details.common_build.empty()) json.key("common_build").string(report.details.common_build);
  json.key("devices_met").array();
  for (const auto& [name, device, path] : report.details.devices_met)
    json.object().key("name").string(name).key("device").string(device).key("path").string(path).end();
  json.end();
  if (report.certificate) json.key("certificate").string(report.certificate->string());
  json.key("certificates").array();
  for (const Examined& certificate : report.details.certificates) write_certificate(json, certificate);
  json.end();
  write_remarks(json, "uncovered_oplogs", report.details.uncovered);
  write_remarks(json, "not_followed", report.details.skipped);
  write_remarks(json, "remarks", report.details.remarks);
}

void write_junit(const Sink& sink, const AuditReport& report) {
  using Result = JunitCase::Result;
  std::vector<JunitCase> cases;
  for (const std::string& problem : report.statement.problems)
    cases.push_back({"archive", problem, Result::failed, problem});
  for (const Examined& certificate : report.details.certificates) {
    std::string message;
    for (const std::string& fault : faults_of(certificate)) message += (message.empty() ? "" : "\n") + fault;
    cases.push_back(
        {"certificates", certificate.path, certificate.passed() ? Result::passed : Result::failed, message});
  }
  for (const auto& [path, text] : report.details.uncovered)
    cases.push_back({"op-logs", path, Result::skipped, "no certificate covers it"});
  for (const auto& [path, text] : report.details.skipped)
    cases.push_back({"not followed", path, Result::skipped, "it is " + text});
  for (const auto& [path, text] : report.details.remarks)
    cases.push_back({"remarks", path, Result::skipped, text});
  sink(junit_xml("ketseal audit", cases));
}

}  // namespace ketseal::cli
