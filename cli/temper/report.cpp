#include "cli/temper/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/reports.h"

namespace ketseal::cli {
namespace {

using namespace temper;

constexpr size_t kPrintedSpins = 96;  // A larger lattice's stand only in the JSON.

void write_columns(Json& json, const std::vector<Row>& rows) {
  const auto column = [&](std::string_view key, auto cell) {
    json.key(key).array();
    for (const Row& row : rows) json.real(cell(row));
    json.end();
  };
  column("betas", [](const Row& row) { return row.beta; });
  for (size_t k = 0; k < kQuantityNames.size(); ++k) {
    column(kQuantityNames.at(k), [k](const Row& row) { return row.averages.at(k).value; });
    column(fmt::format("{}_error", kQuantityNames.at(k)),
           [k](const Row& row) { return row.averages.at(k).error; });
  }
  column("exchange_rate", [](const Row& row) { return row.exchange_rate; });
  column("drift", [](const Row& row) { return row.drift; });
}

void write_run(Json& json, const temper::Oplog& log, const temper::Run& run) {
  json.object().key("state_digest").string(run.state_digest).key("seed").integer(run.samples.seed);
  json.key("first_sample").integer(run.samples.first).key("samples").integer(run.samples.count);
  json.key("lattice").array();
  for (const uint32_t side : log.lattice.sides) json.integer(side);
  json.end().key("field").real(static_cast<double>(log.field.numerator) / log.field.denominator);
  json.key("sweeps").integer(log.schedule.sweeps).key("warmup").integer(log.schedule.warmup);
  json.key("period")
      .integer(log.schedule.period)
      .key("measured_rounds")
      .integer(log.schedule.measured_rounds());
  write_columns(json, run.rows);
  json.key("round_trips").integer(run.totals.round_trips);
  json.key("equilibrated").boolean(run.doubts.empty()).key("doubts").array();
  for (const std::string& doubt : run.doubts) json.string(doubt);
  json.end().key("min_energy").real(run.lowest_energy).key("min_sample").integer(run.totals.lowest_sample);
  json.key("min_spins").plain_string(run.lowest_spins).key("sums").object();
  for (size_t k = 0; k < kSumNames.size(); ++k) {
    json.key(kSumNames.at(k)).array();
    for (const auto& sums : run.totals.sums) json.plain_string(to_decimal(sums.at(k)));
    json.end();
  }
  json.end();
  write_members(json, run.device.implementation);
  if (run.certificate) json.key("certificate").string(run.certificate->string());
  json.end();
}

// Such as -1.7342(15), with the error in units of the last digit.
std::string with_error(const Average& average) {
  constexpr int kMostDecimals = 6;
  if (!std::isfinite(average.value)) return "-";
  if (!std::isfinite(average.error)) return fmt::format("{:.4f}", average.value);
  int decimals = 0;
  double error = average.error;
  for (; error < 9.5 && decimals < kMostDecimals; ++decimals) error *= 10;
  if (decimals == 1 && error >= 9.5) return fmt::format("{:.1f}({:.1f})", average.value, average.error);
  return fmt::format("{:.{}f}({:.0f})", average.value, decimals, error);
}

void print_table(Output& output, const temper::Oplog& log, const std::vector<Row>& rows) {
  const bool in_field = log.field.numerator != 0;
  std::vector<std::vector<std::string>> table = {
      {"beta", "energy", "specific heat", in_field ? "m" : "|m|", "q^2", "Binder ratio", "exchanges"}};
  for (const Row& row : rows) {
    std::vector<std::string>& cells = table.emplace_back(1, fmt::format("{}", row.beta));
    for (const Quantity quantity :
         {kMeanEnergy, kSpecificHeat, in_field ? kMeanMagnetisation : kMeanAbsMagnetisation, kMeanOverlap2,
          kBinderRatio}) {
      cells.push_back(with_error(row.averages.at(quantity)));
    }
    cells.push_back(std::isfinite(row.exchange_rate) ? fmt::format("{:.1f}%", 100 * row.exchange_rate) : "-");
  }
  std::vector<size_t> widths(table[0].size());
  for (const std::vector<std::string>& cells : table) {
    for (size_t k = 0; k < cells.size(); ++k) widths[k] = std::max(widths[k], cells[k].size());
  }
  for (const std::vector<std::string>& cells : table) {
    std::string line;
    for (size_t k = 0; k + 1 < cells.size(); ++k) line += fmt::format("{:<{}}  ", cells[k], widths[k]);
    output.line(line + cells.back());
  }
  output.line();
}

void print_run(Output& output, const temper::Oplog& log, const temper::Run& run) {
  print_table(output, log, run.rows);
  const bool several = run.samples.count > 1;
  output.field("lowest energy",
               fmt::format("{}{}", run.lowest_energy,
                           several ? fmt::format(", in sample {}", run.totals.lowest_sample) : ""));
  if (run.lowest_spins.size() <= kPrintedSpins) output.field("its spins", run.lowest_spins);
  const auto replicas = static_cast<double>(run.samples.count * kReplicas * run.rows.size());
  output.field("round trips", fmt::format("{}, or {:.1f} for each replica", run.totals.round_trips,
                                          static_cast<double>(run.totals.round_trips) / replicas));
  if (run.doubts.empty()) output.field("equilibrium", "no sign against it");
  for (const std::string& doubt : run.doubts) output.field("equilibrium", "DOUBTFUL: " + doubt);
  output.field("state digest", run.state_digest);
  output.field("seed", std::to_string(run.samples.seed));
  output.field(
      "run",
      fmt::format("{}, {}{}, {} ({} to warm up)", log.lattice.name(), count_of(run.samples.count, "sample"),
                  run.samples.first > 0 ? fmt::format(" from number {}", run.samples.first) : "",
                  count_of(log.schedule.sweeps, "sweep"), log.schedule.warmup));
  output.field("device", run.device.id + ": " + describe(run.device.implementation));
  if (run.certificate) output.field("certificate", run.certificate->string());
}

}  // namespace

void report_tempering(Output& output, const temper::Oplog& log, const temper::Run& run) {
  if (Json json(output); output.json) {
    write_run(json, log, run);
  } else {
    print_run(output, log, run);
  }
}

}  // namespace ketseal::cli
