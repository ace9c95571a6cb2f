#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "api/bounds.h"
#include "api/inspect.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "cli/statement_report.h"
#include "support/memory.h"

namespace ketseal::cli {
namespace {

constexpr size_t kListed = 20;  // Of the ops, or of a kind of result.

void print_title(Output& output, std::string_view title) {
  output.line();
  output.line(title);
}

void print_rest(Output& output, size_t total) {
  if (total > kListed) output.line(fmt::format("  and {} more", total - kListed));
}

std::string qubit_list(const std::vector<Qubit>& qubits) {
  std::string text;
  for (const Qubit qubit : qubits) text += fmt::format("{}q{}", text.empty() ? "" : " ", qubit);
  return text;
}

// The op's name comes first.
struct OpWords {
  std::string operator()(const Gate& gate) const {
    std::string text = gate.targets.empty() ? "gate that is diagonal" : "gate on " + qubit_list(gate.targets);
    if (!gate.controls.empty()) text += ", controlled by " + qubit_list(gate.controls);
    if (!gate.selectors.empty())
      text += fmt::format(", one of {} chosen by {}", gate.matrices(), qubit_list(gate.selectors));
    return text;
  }
  std::string operator()(const Measure& measure) const {
    return fmt::format("measure q{} into bit {}", measure.qubit, measure.bit);
  }
  std::string operator()(const Reset& reset) const { return fmt::format("reset q{}", reset.qubit); }
  std::string operator()(const Set& set) const {
    return fmt::format("set {} from bit {} on", count_of(set.bits.count, "bit"), set.bits.first);
  }
  std::string operator()(const If& /*branch*/) const { return "if a classical test holds"; }
  std::string operator()(const Else& /*other*/) const { return "else"; }
  std::string operator()(const Loop& loop) const {
    return "loop for at most " + count_of(loop.limit, "trip");
  }
  std::string operator()(const Break& leave) const { return "break out of " + count_of(leave.loops, "loop"); }
  std::string operator()(const End& /*end*/) const { return "end"; }
};

std::map<std::string, uint64_t> count_ops(const Oplog& log) {
  std::map<size_t, std::pair<const Op*, uint64_t>> kinds;
  for (const Op& op : log.ops) ++kinds.try_emplace(op.index(), &op, 0).first->second.second;
  std::map<std::string, uint64_t> counts;
  for (const auto& [index, kind] : kinds) {
    const std::string words = std::visit(OpWords(), *kind.first);
    counts[words.substr(0, words.find(' '))] = kind.second;
  }
  return counts;
}

void print_ops(Output& output, const std::vector<Op>& ops) {
  size_t depth = 0;
  for (size_t k = 0; k < std::min(ops.size(), kListed); ++k) {
    const Op& op = ops[k];
    const bool divides = std::holds_alternative<Else>(op);
    if (divides || std::holds_alternative<End>(op)) --depth;
    output.line(fmt::format("  {:>2}  {:{}}{}", k, "", 2 * depth, std::visit(OpWords(), op)));
    if (divides || std::holds_alternative<If>(op) || std::holds_alternative<Loop>(op)) ++depth;
  }
  print_rest(output, ops.size());
}

void print(Output& output, const Oplog& log, const InspectedOplog& inspected) {
  output.field("size", describe(log));
  output.field("state", format_bytes(static_cast<double>(log.header.state_bytes())));
  output.field("kind", is_dynamic(log) ? "dynamic: shots may take different paths"
                                       : "static: all shots read one state");
  std::string registers, kinds;
  for (const auto& [name, bits] : log.header.registers) registers += fmt::format("{}[{}] ", name, bits);
  for (const auto& [name, count] : count_ops(log))
    kinds += fmt::format("{}{} {}", kinds.empty() ? "" : ", ", count, name);
  output.field("outcome", registers.empty()
                              ? "every qubit"
                              : fmt::format("{}after {}", brief(registers),
                                            count_of(log.header.readout.size(), "final measurement")));
  output.field("rounding bound", format_bound(inspected.rounding_bound));
  output.field("digest", inspected.digest);
  if (log.ops.empty()) return;
  print_title(output, "ops: " + kinds);
  print_ops(output, log.ops);
}

void print(Output& output, const frames::Oplog& log, const InspectedOplog& inspected) {
  const frames::Totals totals = validate(log);
  output.field("size", describe(size_of(inspected.log)));
  output.field("kind", "frames: shots of a noisy Clifford circuit");
  output.field("each shot", describe(OplogSize{{totals.records, "measurement"},
                                               {totals.detectors, "detector"},
                                               {log.observables, "observable"}}));
  output.field("noise", count_of(log.channels.size(), "channel"));
  output.field("digest", inspected.digest);
}

void print(Output& output, const temper::Oplog& log, const InspectedOplog& inspected) {
  output.field("size", describe(size_of(inspected.log)));
  output.field("kind", "temper: parallel tempering of an Ising spin glass");
  output.field("lattice", log.lattice.name());
  output.field("couplings", !log.couplings.empty() ? "listed, and the same in every sample"
                            : log.disorder_seed
                                ? fmt::format("drawn for each sample, from the seed {}", *log.disorder_seed)
                                : "drawn for each sample, from the run's seed");
  output.field("field", fmt::format("{}/{}", log.field.numerator, log.field.denominator));
  output.field("betas", brief(log.temperatures.front().beta) + " to " + brief(log.temperatures.back().beta));
  output.field("schedule",
               fmt::format("{} of warm-up, and exchanges after every {}",
                           count_of(log.schedule.warmup, "sweep"), count_of(log.schedule.period, "sweep")));
  output.field("digest", inspected.digest);
}

void print(Output& output, const InspectedOplog& inspected) {
  output.line("an op-log, NOT VERIFIED: it is well formed, but was neither run nor matched to a certificate");
  output.line();
  std::visit([&](const auto& log) { print(output, log, inspected); }, inspected.log);
}

void print_histogram(Output& output, const Histogram& histogram) {
  constexpr double kLongestBar = 32;
  if (histogram.bars.empty()) return;
  const double largest = std::ranges::max(histogram.bars, {}, &Histogram::Bar::share).share;
  print_title(output, histogram.bars.front().shots > 0 ? "claimed counts" : "claimed probabilities");
  for (const auto& [key, share, shots] : histogram.bars) {
    std::string line = shots > 0 ? fmt::format("  {}  {:>8}  ", brief(key), shots)
                                 : fmt::format("  {}  {:.6f}  ", brief(key), share);
    for (int k = 0; k + 0.5 < kLongestBar * share / largest; ++k) line += "█";
    output.line(line);
  }
  if (histogram.omitted > 0) output.line(fmt::format("  and {} rarer", histogram.omitted));
}

void print_readings(Output& output, const RunStatement& run, const std::vector<double>& values) {
  const std::vector<Fixed>& amplitudes = run.results.amplitudes;
  const size_t indices = std::min(amplitudes.size(), run.request.amplitudes.size());
  if (indices > 0) print_title(output, fmt::format("claimed amplitudes, in units of 2^-{}", run.width - 2));
  for (size_t k = 0; k < std::min(indices, kListed); ++k)
    output.line(fmt::format("  {}  {:+} {:+}i", brief(run.request.amplitudes[k]), amplitudes[k].re,
                            amplitudes[k].im));
  print_rest(output, indices);

  const std::vector<Observable>& observables = run.request.observables;
  if (!observables.empty()) print_title(output, "claimed expectation values");
  for (size_t k = 0; k < std::min(observables.size(), kListed); ++k) {
    output.line(fmt::format("  {:+.9g}  {}", values[k], brief(to_text(observables[k]))));
  }
  print_rest(output, observables.size());
}

void print_origin(Output& output, const Provenance& run) {
  if (run.source) {
    output.field("  source",
                 fmt::format("{}, by compiler {}", brief(run.source->name), brief(run.source->release)));
    for (const auto& [name, value] : run.source->parameters)
      output.field("  parameter", brief(name) + " = " + brief(value));
  }
  print_implementations(output, run);
  for (const std::string& digest : run.conformance) output.field("  cites", digest);
}

void print_fields(Output& output, const BatchStatement& run) {
  output.field("  op-log", brief(run.oplog_name));
  output.field("  op-log digest", brief(run.oplog_digest));
  output.field(fmt::format("  {}", root_label(run)),
               fmt::format("{}, over {}", run.root, count_of(run.parts.size(), "part")));
  output.field("  results", describe_results(run));
  if (const auto* totals = std::get_if<TotalsRecord>(&run.record))
    output.field("  totals", describe(*totals));
  print_origin(output, run);
}

void print_fields(Output& output, const RunStatement& run) {
  const auto& [rounding, translation, total] = run.error_bound;
  output.field("  op-log", fmt::format("{}, width {}", brief(run.oplog_name), run.width));
  output.field("  op-log digest", brief(run.oplog_digest));
  output.field("  state digest", brief(run.results.state_digest));
  output.field("  results", describe_results(run));
  output.field("  error bound", fmt::format("{} (rounding {}, translation {})", format_bound(total),
                                            format_bound(rounding), format_bound(translation)));
  print_origin(output, run);
}

void print(Output& output, const InspectedCertificate& inspected) {
  const std::string_view kind = kind_of(inspected.statement);
  output.line(fmt::format("{} {} certificate, NOT VERIFIED: anyone could have written it; `verify` checks it",
                          kind == "audit" ? "an" : "a", kind));
  output.line();
  output.field("digest", inspected.digest);
  for (const std::string& id : inspected.key_ids) output.field("claimed signer", id);
  print_title(output, "claims");
  std::visit([&](const auto& statement) { print_fields(output, statement); }, inspected.statement);
  print_histogram(output, inspected.histogram);
  if (const auto* run = std::get_if<RunStatement>(&inspected.statement))
    print_readings(output, *run, inspected.expectations);
}

void write(Json& json, const InspectedOplog& inspected) {
  json.key("kind").string("oplog").key("digest").string(inspected.digest);
  json.key("oplog_kind").string(kind_of(inspected.log));
  const auto* log = std::get_if<Oplog>(&inspected.log);
  if (log == nullptr) {
    for (const auto& [count, noun] : size_of(inspected.log))
      json.key(fmt::format("{}s", noun)).integer(count);
    return;
  }
  write_members(json, *log, {inspected.rounding_bound, 0, inspected.rounding_bound});
  json.key("dynamic").boolean(is_dynamic(*log)).key("op_counts").object();
  for (const auto& [name, count] : count_ops(*log)) json.key(name).integer(count);
  json.end();
}

void write(Json& json, const InspectedCertificate& inspected) {
  json.key("kind").string(kind_of(inspected.statement)).key("digest").string(inspected.digest);
  write_strings(json, "key_ids", inspected.key_ids);
  json.key("claims").object();
  std::visit([&](const auto& statement) { write_members(json, statement); }, inspected.statement);
  if (const auto* run = std::get_if<RunStatement>(&inspected.statement)) {
    json.key("counts").object();
    for (const auto& [key, shots] : run->results.counts) json.key(key).integer(shots);
    json.end().key("expectations").array();
    for (const double value : inspected.expectations) json.real(value);
    json.end();
  } else if (const auto* audit = std::get_if<AuditStatement>(&inspected.statement)) {
    json.key("certificates").array();
    for (const Finding& finding : audit->findings) {
      write_members(json.object(), finding);
      json.end();
    }
    write_strings(json.end(), "uncovered_oplogs", audit->uncovered_oplogs);
  }
  json.end();
}

class ShowCommand : public Command {
 public:
  Usage usage() override {
    return {"show",
            "Explain a certificate or an op-log, without verifying it",
            {{"Options", {{"FILE", "", "A .cert.json or .oplog file", text_into(file_), Option::required}}}},
            {"show result.cert.json", "show result.oplog"}};
  }

  void run(Output& output) override {
    const auto report = [&](const auto& inspected) {
      if (!output.json) return print(output, inspected);
      Json json(output);
      write(json.object().key("verified").boolean(false), inspected);
      json.end();
    };
    std::visit(report, inspect(file_));
  }

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> show_command() {
  return std::make_unique<ShowCommand>();
}

}  // namespace ketseal::cli
