#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/bounds.h"
#include "cli/audit_page.h"
#include "cli/audit_report.h"
#include "cli/reports.h"
#include "cli/statement_report.h"

namespace ketseal::cli {
namespace {

// All text from files passes through here.
std::string text(std::string_view raw) {
  std::string html;
  for (const char character : printable(raw)) {
    const bool special = std::string_view("&<>\"'").find(character) != std::string_view::npos;
    html += special ? fmt::format("&#{};", int{character}) : std::string(1, character);
  }
  return html;
}

std::string code(std::string_view raw) {
  return fmt::format("<code>{}</code>", text(raw));
}

std::string fact(std::string_view label, std::string_view html) {
  return fmt::format("<dt>{}<dd>{}", label, html);
}

std::string_view tone(bool good) {
  return good ? "good" : "bad";
}

// What a certificate's kind adds to its row, as HTML.
struct Cells {
  std::string bound;
  std::string device;
  std::string facts;

  void add(const Implementation& implementation) {
    device += (device.empty() ? "" : ", ") + text(brief(implementation.device));
    facts += fact("device", text(brief(implementation.backend + ": " + describe(implementation))));
    facts += fact("implementation", code(brief(implementation.implementation_id)));
    facts += fact("build", code(brief(implementation.build_id)));
  }

  void add(const Provenance& run) {
    if (run.source)
      facts +=
          fact("source", code(brief(run.source->name)) + ", by compiler " + code(brief(run.source->release)));
    for (const auto& [implementation, count] : distinct_implementations(run)) add(*implementation);
    for (const std::string& digest : run.conformance) facts += fact("cites", code(digest));
  }

  void operator()(const RunStatement& run) {
    const auto& [rounding, translation, total] = run.error_bound;
    bound = format_bound(total);
    facts += fact("op-log digest", code(brief(run.oplog_digest)));
    facts += fact("state digest", code(brief(run.results.state_digest)));
    facts += fact("error bound", fmt::format("{} (rounding {}, translation {}), at width {}", bound,
                                             format_bound(rounding), format_bound(translation), run.width));
    if (run.seeded) facts += fact("shots", fmt::format("{}, seed {}", run.request.shots, run.request.seed));
    add(run);
  }

  void operator()(const BatchStatement& run) {
    facts += fact("op-log digest", code(brief(run.oplog_digest)));
    facts += fact(root_label(run), code(run.root));
    facts += fact("results", text(describe_results(run)));
    if (const auto* totals = std::get_if<TotalsRecord>(&run.record))
      facts += fact("totals", text(describe(*totals)));
    add(run);
  }

  void operator()(const ConformanceStatement& conformance) {
    add(conformance.probed.implementation);
    facts += fact("suite digest", code(conformance.suite_digest));
    facts += fact("mutants",
                  fmt::format("{} of {} caught", conformance.mutants.caught, conformance.mutants.total));
  }

  void operator()(const AuditStatement& audit) {
    device = "that audit " + text(describe_verdict(audit));
    facts += fact("archive digest", code(audit.archive_digest()));
  }
};

// Of the longest bar.
double percent(const Histogram& histogram, const Histogram::Bar& bar) {
  const auto largest = std::ranges::max_element(histogram.bars, {}, &Histogram::Bar::share);
  return bar.share > 0 ? 100 * bar.share / largest->share : 0;
}

std::string thumbnail(const Histogram& histogram) {
  std::string path;
  for (size_t k = 0; k < histogram.bars.size(); ++k)
    path += fmt::format("M{} 20v-{}", 6 * k + 2,
                        std::max(1.0, std::round(percent(histogram, histogram.bars[k]) / 5)));
  return fmt::format(R"(<svg viewBox="0 0 96 20" aria-hidden="true"><path d="{}"/></svg>)", path);
}

std::string chart(const Examined& certificate) {
  const Histogram& histogram = certificate.histogram;
  if (histogram.bars.empty()) return "";
  std::string bars;
  for (const Histogram::Bar& bar : histogram.bars) {
    bars += fmt::format(R"({}<i style="width:{:.0f}%"></i><span>{}</span>)", code(brief(bar.key)),
                        percent(histogram, bar),
                        bar.shots > 0 ? std::to_string(bar.shots) : fmt::format("{:.4f}", bar.share));
  }
  return fmt::format(
      R"(<div><h3>{}{}{}</h3><div class="bars">{}</div></div>)",
      histogram.bars.front().shots > 0 ? "Counts" : "Probabilities",
      histogram.omitted > 0 ? fmt::format(", without {} rarer outcomes", histogram.omitted) : "",
      certificate.replayed == Replayed::yes ? "" : ": claimed, and not confirmed", bars);
}

std::string_view kind_name(const Examined& certificate) {
  return certificate.statement ? kind_of(*certificate.statement) : "unknown";
}

std::string facts_of(const Examined& certificate) {
  std::string facts;
  if (!certificate.signer.empty()) {
    const bool proven = certificate.trust == Trust::yes || certificate.trust == Trust::revoked;
    facts += fact(proven ? "signer" : "claimed signer", code(certificate.signer));
  }
  if (!certificate.digest.empty()) facts += fact("digest", code(certificate.digest));
  if (!certificate.oplog.empty()) {
    facts += fact("op-log", code(certificate.oplog) + ": " + describe(certificate.size));
    if (certificate.replayed == Replayed::yes)
      facts += fact("replayed by", certificate.on_engine ? "the engine" : "the reference");
  }
  return certificate.statement ? facts : facts + fact("content", "could not be read");
}

std::string row(const Examined& certificate, bool open) {
  Cells cells = {.facts = facts_of(certificate)};
  if (certificate.statement) std::visit(cells, *certificate.statement);
  const bool passed = certificate.passed(), trusted = certificate.trust == Trust::yes;
  const bool replayed = certificate.replayed == Replayed::yes;

  std::string html =
      fmt::format(R"(<details data-result="{}" data-replay="{}" data-trust="{}" data-kind="{}"{}>)",
                  passed ? "passed" : "failed", name_of(certificate.replayed), name_of(certificate.trust),
                  kind_name(certificate), open ? " open" : "");
  html += fmt::format(R"(<summary><b class="{}">{}</b>{})", tone(passed), passed ? "pass" : "FAIL",
                      code(certificate.path));
  html +=
      fmt::format(R"(<span class="{}">{}</span>)", replayed ? "dim" : "bad", describe_replayed(certificate));
  html += fmt::format(R"(<span class="{}">{}</span>)", trusted ? "dim" : "bad", describe(certificate.trust));
  const bool other_kind =
      certificate.statement && !std::holds_alternative<RunStatement>(*certificate.statement);
  html += other_kind ? fmt::format(R"(<span class="dim">{}</span>)", kind_name(certificate))
                     : thumbnail(certificate.histogram);
  html += fmt::format(R"(<span>{}</span><bdi class="device">{}</bdi>)", cells.bound, cells.device);
  for (const std::string& fault : faults_of(certificate))
    html += fmt::format(R"(<span class="fault">{}</span>)", text(fault));
  return html + fmt::format("</summary><div class=\"more\"><dl>{}</dl>{}</div></details>\n", cells.facts,
                            chart(certificate));
}

// A question's answers: their counts for a card, and their choices for a filter.
struct Question {
  std::string card;
  std::string filter;
};

template <class Answer>
Question question(const std::vector<Finding>& findings, Answer Finding::*field, std::string_view name,
                  std::string_view title) {
  std::string lines, choices;
  for (const auto& [answer, count] : count_answers(findings, field)) {
    const bool yes = answer == Answer::yes;
    lines += fmt::format(R"(<dt><span class="{}">{}</span><dd>{})", tone(yes), count,
                         yes ? "yes" : describe(answer));
    choices += fmt::format(R"(<option value="{}">{})", name_of(answer), describe(answer));
  }
  return {
      fmt::format(R"(<section class="card"><h3>{}</h3><dl class="tally">{}</dl></section>)", title, lines),
      fmt::format(R"(<select name="{0}" aria-label="{1}"><option value="">any {0}{2}</select>)", name, title,
                  choices)};
}

std::string terms(const AuditReport& report) {
  std::string facts = fact("replayed by", text(describe_replay(report.statement)));
  for (const auto& [label, value] : describe_policy(report.statement)) facts += fact(label, code(value));
  if (!report.details.common_build.empty())
    facts += fact("their build", code(brief(report.details.common_build)));
  for (const auto& [name, device, path] : report.details.devices_met)
    facts += fact("met", fmt::format("{} by {}, in {}", code(name), code(brief(device)), code(path)));
  facts += fact("archive digest", code(report.statement.archive_digest()));
  return fmt::format(R"(<section class="card"><h3>Terms of this audit</h3><dl>{}</dl></section>)", facts);
}

void write_remarks(const Sink& sink, std::string_view title, const std::vector<verifier::Remark>& remarks) {
  if (remarks.empty()) return;
  sink(fmt::format("<h2>{} ({})</h2><ul class=\"card\">\n", title, remarks.size()));
  for (const auto& [path, reason] : remarks)
    sink(fmt::format("<li>{} <bdi class=\"dim\">{}</bdi>\n", code(path), text(reason)));
  sink("</ul>\n");
}

}  // namespace

void write_html(const Sink& sink, const AuditReport& report) {
  const AuditStatement& statement = report.statement;
  sink(kPageHead);
  sink(fmt::format(
      "<title>Audit of {0}</title>\n<h1>Audit of <bdi>{0}</bdi></h1>\n<p class=\"verdict {1}\">{2}</p>\n",
      text(statement.folder), tone(statement.passes()), text(describe_verdict(statement))));
  if (!statement.problems.empty()) {
    sink(R"(<ul class="card problems">)");
    for (const std::string& problem : statement.problems) sink("<li>" + text(problem));
    sink("</ul>\n");
  }

  const Question replay =
      question(statement.findings, &Finding::replayed, "replay", "Do the results replay?");
  const Question trust = question(statement.findings, &Finding::trust, "trust", "Is the signer trusted?");
  sink(fmt::format(R"(<div class="overview">{}{}{}</div>
<h2>Certificates</h2>
<form hidden><input type="search" name="search" aria-label="Search" placeholder="Search paths, devices, signers and digests">
<select name="result" aria-label="Result"><option value="">any result<option>failed<option>passed</select>{}{}
<select name="kind" aria-label="Kind"><option value="">any kind<option>run<option>frames<option>temper
<option>conformance<option>audit</select>
<output name="shown" class="dim"></output></form>
<div class="card list"><div class="columns"><span>Result</span><span>Certificate</span><span>Replay</span>
<span>Signer</span><span>Outcomes</span><span>Error bound</span><span>Device</span></div>
)",
                   replay.card, trust.card, terms(report), replay.filter, trust.filter));

  // Failures come first. The first run that passed stands open, to show that rows do open.
  bool opened = false;
  for (const bool passed : {false, true}) {
    for (const Examined& certificate : report.details.certificates) {
      if (certificate.passed() != passed) continue;
      const bool open = !opened && passed && !certificate.histogram.bars.empty();
      opened = opened || open;
      sink(row(certificate, open));
    }
  }
  sink("</div>\n");

  write_remarks(sink, "Remarks", report.details.remarks);
  write_remarks(sink, "Op-logs that no certificate covers", report.details.uncovered);
  write_remarks(sink, "Not followed", report.details.skipped);
  sink(fmt::format(
      "<footer>Ketseal {}. Replay proves that a run's results follow from its op-log. Only the signature "
      "vouches for its device and its source. This page is not signed.</footer>\n",
      text(statement.release)));
  sink(kPageScript);
}

}  // namespace ketseal::cli
