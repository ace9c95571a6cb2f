#include "cli/run_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "api/bounds.h"
#include "cli/reports.h"
#include "support/memory.h"

namespace ketseal::cli {
namespace {

constexpr size_t kChartedCounts = 64;  // More are listed without bars.

// The key of one outcome after another, in one buffer.
class Keys {
 public:
  explicit Keys(const Header& header) : readout_(header) {}

  std::string_view of(std::span<const uint64_t> outcome) {
    key_.clear();
    readout_.append_key(key_, outcome);
    return key_;
  }

 private:
  Readout readout_;
  std::string key_;
};

void write_shots(Json& json, const Run& run, Keys& keys) {
  const auto& [outcomes, shots] = run.results.counts;
  json.key("shots").integer(run.request.shots).key("counts").object();
  for (size_t k = 0; k < shots.size(); ++k) json.plain_key(keys.of(outcomes[k])).integer(shots[k]);
  json.end();
  if (!run.request.memory) return;
  json.key("memory").array();
  for (size_t shot = 0; shot < run.request.shots; ++shot)
    json.plain_string(keys.of(run.results.memory[shot]));
  json.end();
}

void write_expectations(Json& json, const std::vector<Estimate>& estimates) {
  const auto write_list = [&](std::string_view key, auto part) {
    json.key(key).array();
    for (const Estimate& estimate : estimates) json.real(part(estimate));
    json.end();
  };
  write_list("expectations", [](const Estimate& estimate) { return estimate.value; });
  write_list("expectation_bounds", [](const Estimate& estimate) { return estimate.bound; });
  if (!estimates.front().standard_error) return;
  write_list("standard_errors", [](const Estimate& estimate) { return estimate.standard_error.value_or(0); });
}

void write_run(Json& json, const Program& program, const RunOptions& options, const Run& run) {
  json.object().key("state_digest").string(run.results.state_digest);
  write_members(json, program.log, program.error_bound);
  json.key("device").string(run.device.id);
  write_members(json, run.device.implementation);
  if (const std::optional<Traffic>& traffic = run.traffic) {
    json.key("ranks").integer(traffic->ranks).key("bytes_sent").integer(traffic->bytes_for_gates);
    json.key("bytes_sent_for_results").integer(traffic->bytes_for_results);
  }
  if (run.seeded) json.key("seed").integer(run.request.seed);
  if (run.certificate) json.key("certificate").string(run.certificate->string());
  if (options.state) json.key("state").string(options.state->string());
  if (run.request.likely > 0) {
    json.key("likely").object();
    for (size_t k = 0; k < run.probabilities.size(); ++k) {
      json.plain_key(run.results.likely[k].key).real(run.probabilities[k]);
    }
    json.end();
  }
  if (!run.amplitudes.empty()) {
    json.key("amplitudes").object();
    for (size_t k = 0; k < run.amplitudes.size(); ++k) {
      json.plain_key(run.request.amplitudes[k]);
      json.array().real(run.amplitudes[k].real()).real(run.amplitudes[k].imag()).end();
    }
    json.end();
  }
  if (!run.expectations.empty()) write_expectations(json, run.expectations);
  if (Keys keys(program.log.header); run.request.shots > 0) write_shots(json, run, keys);
  json.end();
}

struct Bar {
  std::string key;
  std::string label;
  double size = 0;
};

void print_chart(Output& output, const std::vector<Bar>& bars) {
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  constexpr double kLongestInEighths = 32 * 8;
  double largest = 0;
  size_t label_width = 0;
  for (const Bar& bar : bars) {
    largest = std::max(largest, bar.size);
    label_width = std::max(label_width, bar.label.size());
  }
  for (const Bar& bar : bars) {
    const auto eighths = static_cast<size_t>(std::ceil(kLongestInEighths * bar.size / largest - 0.01));
    std::string line = fmt::format("  {}  {:>{}}  ", bar.key, bar.label, label_width);
    for (size_t k = 0; k < eighths / 8; ++k) line += "█";
    output.line(line + kEighths[eighths % 8]);
  }
}

// Rounding leaves a little weight on outcomes that cannot happen, so those within the bound of 0 get no bar.
void print_likely(Output& output, const Run& run, double error_bound, bool asked_for) {
  output.line("most likely outcomes");
  std::vector<Bar> bars;
  for (size_t k = 0; k < run.probabilities.size(); ++k) {
    const double probability = run.probabilities[k];
    const bool dust = probability <= error_bound * error_bound && probability < 1e-6 * run.probabilities[0];
    if (dust && !asked_for) break;
    const std::string label =
        probability < 1e-4 ? fmt::format("{:.2e}", probability) : fmt::format("{:.6f}", probability);
    bars.push_back({run.results.likely[k].key, label, probability});
  }
  if (bars.empty()) output.line("  none: every amplitude is 0");
  print_chart(output, bars);
  output.line();
}

// All of them in order if they were asked for, and otherwise the most frequent.
void print_counts(Output& output, const Run& run, Keys& keys, bool asked_for) {
  const Counts& counts = run.results.counts;
  const size_t distinct = counts.shots.size();
  output.line(fmt::format("counts of {}", count_of(run.request.shots, "shot")));
  if (asked_for && distinct > kChartedCounts) {
    for (size_t k = 0; k < distinct; ++k) {
      std::string& text = output.text();
      append_number(text.append("  ").append(keys.of(counts.outcomes[k])).append("  "), counts.shots[k]);
      text += '\n';
    }
  } else {
    std::vector<size_t> shown(distinct);
    std::iota(shown.begin(), shown.end(), 0);
    if (!asked_for) {
      std::stable_sort(shown.begin(), shown.end(),
                       [&](size_t a, size_t b) { return counts.shots[a] > counts.shots[b]; });
      shown.resize(std::min<size_t>(distinct, kDefaultLikelyOutcomes));
    }
    std::vector<Bar> bars;
    for (const size_t k : shown) {
      bars.push_back({std::string(keys.of(counts.outcomes[k])), std::to_string(counts.shots[k]),
                      static_cast<double>(counts.shots[k])});
    }
    print_chart(output, bars);
    if (shown.size() < distinct)
      output.line(fmt::format("  and {} more; --shots lists all", distinct - shown.size()));
  }
  output.line();
}

void print_memory(Output& output, const Run& run, Keys& keys) {
  output.line("shots in order");
  for (size_t shot = 0; shot < run.request.shots; ++shot) {
    output.text().append("  ").append(keys.of(run.results.memory[shot])) += '\n';
  }
  output.line();
}

// As many as the width resolves.
int decimals(const Header& header) {
  return header.width == 32 ? 9 : 15;
}

void print_amplitudes(Output& output, const Run& run, const Header& header) {
  output.line("amplitudes");
  size_t index_width = 0;
  for (const std::string& index : run.request.amplitudes) index_width = std::max(index_width, index.size());
  for (size_t k = 0; k < run.amplitudes.size(); ++k) {
    output.line(fmt::format("  {0:>{1}}  {2:+.{4}f} {3:+.{4}f}i", run.request.amplitudes[k], index_width,
                            run.amplitudes[k].real(), run.amplitudes[k].imag(), decimals(header)));
  }
  output.line();
}

void print_expectations(Output& output, const Run& run, const Header& header) {
  constexpr size_t kLongestSum = 48;
  output.line("expectation values");
  for (size_t k = 0; k < run.expectations.size(); ++k) {
    const Estimate& estimate = run.expectations[k];
    std::string sum = to_text(run.request.observables[k]);
    if (sum.size() > kLongestSum) sum = sum.substr(0, sum.rfind(' ', kLongestSum)) + " ...";
    const std::string spread =
        estimate.standard_error ? fmt::format(", standard error {:.2g}", *estimate.standard_error) : "";
    output.line(fmt::format("  {:+.{}g}  (bound {}{})  {}", estimate.value, decimals(header),
                            format_bound(estimate.bound), spread, sum));
  }
  output.line();
}

void print_run(Output& output, const Program& program, const RunOptions& options, const Run& run) {
  Keys keys(program.log.header);
  if (run.request.memory) print_memory(output, run, keys);
  if (run.request.shots > 0) print_counts(output, run, keys, options.shots > 0);
  if (run.request.likely > 0) print_likely(output, run, program.error_bound.total, options.likely > 0);
  if (!run.amplitudes.empty()) print_amplitudes(output, run, program.log.header);
  if (!run.expectations.empty()) print_expectations(output, run, program.log.header);

  output.field("state digest", run.results.state_digest);
  output.field("error bound", format_bound(program.error_bound.total));
  if (run.seeded) output.field("seed", std::to_string(run.request.seed));
  output.field("op-log", describe(program.log));
  output.field("device", run.device.id + ": " + describe(run.device.implementation));
  if (const std::optional<Traffic>& traffic = run.traffic) {
    output.field("ranks", fmt::format("{}, which sent {} for gates and {} for results", traffic->ranks,
                                      format_bytes(static_cast<double>(traffic->bytes_for_gates)),
                                      format_bytes(static_cast<double>(traffic->bytes_for_results))));
  }
  if (options.state) output.field("state", options.state->string());
  if (run.certificate) output.field("certificate", run.certificate->string());
}

}  // namespace

void report_run(Output& output, const Program& program, const RunOptions& options, const Run& run) {
  if (Json json(output); output.json) {
    write_run(json, program, options, run);
  } else {
    print_run(output, program, options, run);
  }
}

}  // namespace ketseal::cli
