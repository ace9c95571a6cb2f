#include <fmt/format.h>

#include <algorithm>

#include "certs/batch_statement.h"
#include "tests/conformance/batch_vectors.h"
#include "verifier/frames/replay.h"

namespace ketseal::testing {
namespace {

using frames::Channel;
using frames::kCertain;
using frames::Op;
using frames::Oplog;
using frames::Output;
using frames::Request;
using enum frames::Kind;

constexpr uint64_t kSeed = 0x9e3779b97f4a7c15;
constexpr Batch kShots = {kSeed, 0, 128};
constexpr uint64_t kListedRows = 8;
constexpr Output kAll = Output::detectors_and_observables;

std::string line(const std::string& name, const std::string& catches, const Oplog& log,
                 const Request& request = {}, const Batch& batch = kShots) {
  const frames::Replay replay(log, request);
  std::vector<std::string> rows;
  for (uint64_t k = 0; k < std::min(batch.count, kListedRows); ++k) {
    std::string& row = rows.emplace_back();
    for (const std::byte byte : replay.rows({batch.seed, batch.first + k, 1}))
      row += fmt::format("{:02x}", static_cast<unsigned>(byte));
  }
  return batch_line({name, catches, conformance::Sampling{log, request}, batch},
                    fmt::format(R"({{"output":"{}","skip_reference":{},"sweep":[{}]}})",
                                kOutputNames.at(static_cast<size_t>(request.output)), request.skip_reference,
                                fmt::join(request.sweep, ",")),
                    fmt::format(R"("first_rows":["{}"])", fmt::join(rows, R"(",")")));
}

Channel x_error(uint64_t weight) {
  return {1, false, {{1, weight}}};
}

Channel record_error(uint64_t weight) {
  return {0, true, {{1, weight}}};
}

// Every pair of Paulis, each with a weight of its own.
Channel pair_error() {
  Channel channel = {2};
  for (uint32_t flips = 0; flips < frames::kMaxOutcomes; ++flips)
    channel.outcomes.push_back({flips, (flips + uint64_t{1}) << 55});
  return channel;
}

// Each trip adds a record, which each channel may flip.
Oplog coins(std::vector<Channel> channels, uint64_t trips) {
  Oplog log = {.channels = std::move(channels), .ops = {{repeat, {}, trips}, {pad, {}, 1}}};
  for (uint64_t k = 0; k < log.channels.size(); ++k) log.ops.push_back({noise, {1}, k});
  log.ops.push_back({end});
  return log;
}

// A seed at which the first gap is below 2^16, and would be shorter if its uniform were a little larger.
uint64_t seed_at_a_boundary(const Oplog& log) {
  constexpr uint64_t kNear = uint64_t{1} << 30;
  const frames::Clock clock = frames::clocks_of(log).clocks.front();
  for (uint64_t seed = 0;; ++seed) {
    const auto uniform = static_cast<uint64_t>(frames::noise_block(seed, 0, 0, 0));
    if (uniform > clock.quiet[16] && gap_of(clock, uniform) != gap_of(clock, uniform + kNear)) return seed;
  }
}

std::string gate_vectors() {
  std::string text;
  for (const auto& [name, gate] : {std::pair("h", Op{h, {0, 1, 1}}),
                                   {"s", {s, {0, 1, 1}}},
                                   {"cx", {cx, {0, 1, 1, 0}}},
                                   {"cz", {cz, {0, 1}}}}) {
    Oplog log = {2, 4, {pair_error()}, {{noise, {0, 1}}, gate}};
    for (uint32_t target = 0; target < 4; ++target) log.ops.push_back({observe_pauli, {target}, target});
    text += line(name, "a wrong rule for the gate, targets out of order, or X observed for Z", log, {kAll});
  }
  return text;
}

std::string collapse_vectors() {
  const Oplog bell = {2,
                      0,
                      {x_error(kCertain / 8)},
                      {{h, {0}}, {cx, {0, 1}}, {noise, {0}}, {measure, {0, 1}}, {detector, {1, 2}}}};
  const Oplog signs = {3,
                       0,
                       {},
                       {{h, {0}},
                        {s, {0, 0}},
                        {h, {0, 1}},
                        {cz, {0, 1}},
                        {h, {1, 2}},
                        {pauli, {0}},
                        {measure, {0, 1, 2}},
                        {invert, {1}},
                        {feedback, {2, 0}},
                        {measure, {0}},
                        {reset, {1}},
                        {measure, {1}}}};
  const Oplog gauges = {
      2, 0, {}, {{repeat, {}, 9}, {h, {0, 1}}, {measure, {0}}, {reset, {0}}, {measure, {1}}, {end}}};
  return line("bell", "a wrong counter or key for Philox, or bits of a row out of order", bell, {},
              {1, 0, 16}) +
         line("reference", "a lost sign in the reference sample, or a random outcome projected on 1", signs) +
         line("no-reference", "a reference sample that is added although it is skipped", signs,
              {.skip_reference = true}) +
         line("gauges", "gauge bits out of order, or not counted where a reset overwrites them", gauges);
}

std::string noise_vectors() {
  const Oplog outcomes = {
      2, 0, {pair_error()}, {{h, {1}}, {noise, {0, 1, 1, 0}}, {h, {1}}, {measure, {0, 1}}}};
  const Oplog heralds = {2,
                         0,
                         {{1, true, {{4, kCertain / 8}, {5, kCertain / 4}, {1, kCertain / 16}}}},
                         {{pad, {}, 2}, {noise, {0, 1, 1, 2}}, {measure, {0, 1}}}};
  const Oplog chain = {
      3,
      0,
      {record_error(kCertain / 2), {0, true, {{0, kCertain / 3}}}},
      {{repeat, {}, 2}, {error, {0}}, {otherwise, {2}, 1}, {otherwise, {0, 4}}, {measure, {0, 1, 2}}, {end}}};
  const Oplog clocks = coins({record_error(kCertain / 5),
                              record_error(kCertain / 7),
                              record_error(kCertain / 50),
                              {0, true, {}},
                              record_error(1)},
                             20);
  const Oplog rare = {
      1, 0, {x_error(kCertain >> 20)}, {{repeat, {}, 1024}, {noise, {0}}, {end}, {measure, {0}}}};
  return line("outcomes", "a wrong choice or threshold, or flips on the wrong qubit", outcomes) +
         line("heralds", "a site's record flipped apart from its qubit", heralds) +
         line("otherwise", "a flag that is ignored or never cleared, or an outcome that needs flips", chain) +
         line("clocks", "clocks that share a stream or are out of order, or a channel that is not thinned",
              clocks) +
         line("certain", "a gap at a rate of 1", coins({record_error(kCertain)}, 9)) +
         line("many-candidates", "an inexact gap, or a candidate lost between two sets of draws",
              coins({record_error(kCertain / 10)}, 100), {}, {kSeed, 0, 512}) +
         line("near-gap", "a gap from a logarithm or from rough products, where the exact rule decides", rare,
              {}, {seed_at_a_boundary(rare), 0, 64});
}

std::string record_vectors() {
  const Oplog controlled = {
      3,
      0,
      {x_error(kCertain / 4)},
      {{noise, {0}}, {measure, {0}}, {feedback, {1, 2}}, {sweep, {0, 4, 1, 2, 5, 0}}, {measure, {0, 1, 2}}}};
  const Oplog rounds = {2,
                        2,
                        {x_error(kCertain / 16)},
                        {{measure, {0, 1}},
                         {repeat, {}, 3},
                         {repeat, {}, 2},
                         {noise, {0, 1}},
                         {measure, {0, 1}},
                         {detector, {1, 3}},
                         {end},
                         {detector, {2, 2, 4}},
                         {observe, {1}, 1},
                         {end},
                         {detector},
                         {observe, {1, 2}}}};
  return line("feedback", "feedback from the wrong record, or a sweep bit that is not heeded", controlled,
              {.sweep = {0, 5}}) +
         line("detectors", "a wrong lookback in nested repeats", rounds, {Output::detectors}) +
         line("observables", "a gap before the observables, or one that is replaced and not added to", rounds,
              {kAll});
}

// An error flips the rest of the row, and the reference sample has no short period.
Oplog long_row(uint64_t bits) {
  const uint64_t part = bits / 3;
  Oplog log = {1, 0, {x_error(kCertain / 4)}};
  for (const uint64_t trips : {part, part, bits - 2 * part})
    log.ops.insert(log.ops.end(), {{noise, {0}}, {pauli, {0}}, {repeat, {}, trips}, {measure, {0}}, {end}});
  return log;
}

std::string row_vectors() {
  std::string text;
  for (const uint64_t bits : {53, 64, 65, 200, 500, 1000, 1100}) {
    text +=
        line(fmt::format("row-of-{}", bits), "a misplaced word or last byte, or errors that do not cancel",
             long_row(bits), {}, {kSeed, 60, 40});
  }
  // With rows of nine bytes, an engine's pieces do not all start at powers of two.
  Oplog log = coins({record_error(kCertain / 64)}, 70);
  log.qubits = 1;
  log.ops.insert(log.ops.end(), {{h, {0}}, {measure, {0}}});
  return text +
         line("blocks", "blocks cut from the first shot, and not at multiples of 1,024", log, {},
              {kSeed, 1000, 2100}) +
         line("far-shots", "a lost carry into the high word of a group's number", log, {},
              {kSeed, (uint64_t{1} << 38) - 70, 140}) +
         line("last-shots", "a group's number that is cut short", log, {}, {UINT64_MAX, kCertain - 70, 70});
}

}  // namespace

std::string frames_vectors() {
  return collapse_vectors() + gate_vectors() + noise_vectors() + record_vectors() + row_vectors();
}

}  // namespace ketseal::testing
