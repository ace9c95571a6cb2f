#include <fmt/format.h>

#include <algorithm>

#include "certs/batch_statement.h"
#include "oplog/temper/random_oplog.h"
#include "tests/conformance/batch_vectors.h"
#include "verifier/temper/replay.h"

namespace ketseal::testing {
namespace {

using temper::kBlockSamples;
using temper::Oplog;

constexpr uint64_t kSeed = 0x9e3779b97f4a7c15;
constexpr Batch kSamples = {kSeed, 0, 3};
// The bits of random_oplog()'s seed.
constexpr uint64_t kSquare = 0, kCubic = 1, kField = 2, kGiven = 4;

std::string line(const std::string& name, const std::string& catches, const Oplog& log,
                 const Batch& batch = kSamples) {
  temper::Totals totals;
  for (uint64_t k = 0; k < batch.blocks(kBlockSamples); ++k)
    add(totals, totals_of(verifier::replay(log, batch.block(kBlockSamples, k))));
  std::vector<std::string> temperatures;
  for (const auto& sums : record_totals(totals).sums) {
    std::vector<std::string> fields(sums.size());
    for (size_t k = 0; k < sums.size(); ++k)
      fields[k] = fmt::format(R"("{}":"{}")", temper::kSumNames.at(k), sums.at(k));
    temperatures.push_back(fmt::format("{{{}}}", fmt::join(fields, ",")));
  }
  return batch_line({name, catches, log, batch}, "",
                    fmt::format(R"("lowest_energy":{},"lowest_sample":"{}","round_trips":"{}","sums":[{}])",
                                totals.lowest_energy, totals.lowest_sample, totals.round_trips,
                                fmt::join(temperatures, ",")));
}

// Each temperature has thresholds of its own.
Oplog model(uint64_t features, size_t temperatures, const temper::Schedule& schedule = {.sweeps = 4}) {
  Oplog log = temper::random_oplog(features);
  log.schedule = schedule;
  log.disorder_seed.reset();
  log.temperatures.resize(temperatures);
  for (size_t t = 0; t < temperatures; ++t) {
    log.temperatures[t] = temper::random_oplog(features + 8 * t).temperatures.front();
    log.temperatures[t].beta = std::to_string(t);
  }
  return log;
}

void set_flips(Oplog& log, uint32_t up, uint32_t down) {
  for (temper::Temperature& temperature : log.temperatures) {
    std::ranges::fill(temperature.flips[0], up);
    std::ranges::fill(temperature.flips[1], down);
  }
}

// That of specs/temper.md.
std::string example_vector() {
  const std::vector<uint32_t> flips = {68831936, 508603039, 3758096384, 3758096384, 3758096384};
  const Oplog log = {.lattice = {{4, 4}}, .schedule = {6, 2, 2}, .temperatures = {{"0.5", {flips, flips}}}};
  return line("example", "a wrong layout of the results, or a run that is not cut at sample 32", log,
              {7, 31, 2});
}

std::string model_vectors() {
  Oplog disordered = model(kSquare, 1);
  disordered.disorder_seed = kSeed / 3;
  return line("cubic", "a wrong neighbour, colour or draw, or a miscount of up to six broken bonds",
              model(kCubic, 3)) +
         line("cubic-field", "thresholds that ignore the spin, or a field left out of the energy",
              model(kCubic | kField, 2)) +
         line("square", "a wrong neighbour, colour or draw on two axes", model(kSquare, 3)) +
         line("square-field", "thresholds that ignore the spin, on two axes", model(kField, 2)) +
         line("couplings", "a given sign on the wrong bond", model(kCubic | kGiven, 1)) +
         line("disorder-seed", "couplings drawn from the run's seed", disordered) +
         line("tall", "temperatures that share their draws, or no exchange across vectors",
              model(kSquare, 11)) +
         line("blocks", "blocks that share their draws, or a sample in the wrong lane", model(kCubic, 2),
              {kSeed, 29, 37}) +
         line("last-samples", "a block's number that is cut short", model(kSquare, 2),
              {UINT64_MAX, temper::kSampleNumbers - 2, 2});
}

std::string round_vectors() {
  Oplog travelling = model(kCubic, 3, {.sweeps = 12});
  for (temper::Temperature& temperature : travelling.temperatures)
    temperature.exchange.assign(10, UINT32_MAX);
  return line("schedule", "a wrong warm-up, bin or short last round",
              model(kSquare, 2, {.sweeps = 59, .warmup = 7, .period = 3})) +
         line("round-trips", "marks that do not travel with their replicas", travelling);
}

std::string edge_vectors() {
  Oplog flip = model(kCubic, 1, {.sweeps = 1});
  const uint32_t word = temper::shared_draw(kSeed, 0, 0, 0, Purpose::flips, 0)[0];
  set_flips(flip, word, word);

  // No spin flips, so the energies are as far apart as chance has them. Some differ by a power of two.
  Oplog frozen = model(kCubic, 2, {.sweeps = 1});
  frozen.lattice = {{4, 4, 4}};
  set_flips(frozen, 0, 0);
  frozen.temperatures[0].exchange.assign(6, temper::shared_draw(kSeed, 0, 0, 0, Purpose::exchanges, 0)[0]);

  // One sweep turns every spin down, in a field that takes the energy near its limit.
  Oplog large = model(kField, 1, {.sweeps = 1});
  large.lattice = {{260, 254}};
  large.field = {-32'000, 17};
  set_flips(large, UINT32_MAX, 0);
  return line("flip-tie", "a flip whose word equals its threshold", flip) +
         line("ties",
              "an exchange whose word equals its chance, or a record that goes to the later of two equals",
              frozen, {kSeed, 0, 64}) +
         line("large-sums", "an energy cut to fewer than 32 bits, or a sum to 64", large, {kSeed, 31, 1});
}

}  // namespace

std::string temper_vectors() {
  return model_vectors() + round_vectors() + edge_vectors() + example_vector();
}

}  // namespace ketseal::testing
