#include <bit>
#include <cmath>
#include <sstream>

#include "oplog/frames/reader.h"
#include "oplog/frames/writer.h"
#include "tests/frames/against_replay.h"

namespace ketseal::frames {
namespace {

const std::string kHeader =
    R"({"format":"ketseal/oplog/1","kind":"frames","qubits":2,"observables":1,"channels":1})"
    "\n";
const std::string kChannel = R"({"qubits":1,"record":true,"outcomes":[[5,"7"],[4,"9223372036854775801"]]})"
                             "\n";

std::string text_of(const Oplog& log) {
  std::string text;
  write_oplog(log, [&](std::string_view piece) { text += piece; });
  return text;
}

Oplog read(const std::string& text) {
  std::istringstream stream(text);
  return read_oplog(stream, "f");
}

double share_of_ones(const std::vector<std::byte>& rows, uint64_t bits) {
  uint64_t ones = 0;
  for (const std::byte byte : rows) ones += std::popcount(static_cast<uint8_t>(byte));
  return static_cast<double>(ones) / static_cast<double>(bits);
}

TEST_CASE("an op-log has one canonical text") {
  const std::string text = kHeader + kChannel + R"({"op":"repeat","times":3}
{"op":"pad","records":1}
{"op":"noise","channel":0,"targets":[1,1]}
{"op":"end"}
{"op":"observe","observable":0,"targets":[3]}
)";
  CHECK(text_of(read(text)) == text);
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n\r\n" : std::string(1, letter);
  CHECK(read(saved) == read(text));
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const Oplog log = random_oplog(seed, {});
    CHECK(read(text_of(log)) == log);
  }
}

TEST_CASE("the reader says what is wrong and where") {
  const std::string start = kHeader + kChannel;
  const std::string repeat = "{\"op\":\"repeat\",\"times\":2000000}\n";
  std::string deep = start;
  for (uint32_t k = 0; k <= kMaxDepth; ++k) deep += "{\"op\":\"repeat\",\"times\":1}\n";
  const std::vector<std::pair<std::string, const char*>> cases = {
      {kHeader, "f:2:1: expected a channel"},
      {kHeader + R"({"qubits":2,"record":true,"outcomes":[]})", "f:2:11: expected a site of one or two"},
      {kHeader + R"({"qubits":1,"outcomes":[[4,"1"]]})", "f:2:24: expected flips below 4, found 4"},
      {kHeader + R"({"qubits":1,"outcomes":[[1,"0"]]})", "f:2:24: expected positive weights"},
      {kHeader + R"({"qubits":1,"outcomes":[[1,"9223372036854775808"],[2,"1"]]})",
       "f:2:24: expected positive"},
      {start + R"({"op":"t","targets":[0]})", "f:3:7: expected the name of a frames op"},
      {start + R"({"op":"h","targets":[2]})", "f:3:21: expected a qubit below 2, found 2"},
      {start + R"({"op":"h","targets":[],"times":1})", "f:3:"},
      {start + R"({"op":"cx","targets":[1,1]})", "f:3:22: expected two different qubits"},
      {start + R"({"op":"cz","targets":[1]})", "f:3:22: expected pairs of targets"},
      {start + R"({"op":"pauli","targets":[4]})", "f:3:25: expected a Pauli below 4"},
      {start + R"({"op":"noise","channel":1,"targets":[]})", "f:3:25: expected a channel below 1"},
      {start + R"({"op":"noise","channel":0,"targets":[0,1]})", "f:3:37: expected a lookback to one of 0"},
      {start + R"({"op":"observe","observable":1,"targets":[]})", "f:3:30: expected an observable below 1"},
      {start + R"({"op":"repeat","times":0})", "f:3:24: expected at least 1 trip"},
      {start + R"({"op":"end"})", "f:3:7: found an end with no repeat"},
      {start + repeat, "f:4:1: expected the end of a repeat"},
      {start + repeat + repeat, "f:4:24: more steps in one shot than the limit of 1099511627776"},
      {start + repeat + "{\"op\":\"pad\",\"records\":1}\n" + R"({"op":"detector","targets":[2]})",
       "f:5:28: expected a lookback to one of 1"},
      {deep, "f:259:7: more nested repeats than the limit of 256"},
  };
  for (const auto& one : cases) CHECK_THROWS_WITH_AS(read(one.first), doctest::Contains(one.second), Error);
  CHECK_THROWS_WITH(shape_of(coin_flips(0.5, kMaxShotBits + 1), {}),
                    doctest::Contains("more than the limit"));
}

TEST_CASE("probabilities become weights") {
  CHECK(weight_of(0) == 0);
  CHECK(weight_of(1e-300) == 1);
  CHECK(weight_of(1e-12) == 9223372);
  CHECK(weight_of(1) == kCertain);
  const std::array flips = {1U, 2U, 3U};
  const std::vector<Outcome> thirds = {{1, kCertain / 3 + 1}, {2, kCertain / 3 + 1}, {3, kCertain / 3}};
  CHECK(uniform_channel(1, false, flips, 1).outcomes == thirds);
  const std::vector<Outcome> cut = {{1, kCertain / 4 * 3}, {3, kCertain / 4}};
  CHECK(weighted_channel(1, false, flips, std::array{0.75, 0.0, 0.26}).outcomes == cut);
}

TEST_CASE("channels share clocks, and the rarest keep their weight") {
  const Clocks clocks = clocks_of(
      {.channels = {chance_channel(0.375), chance_channel(1e-12), chance_channel(0.25), chance_channel(1)}});
  REQUIRE(clocks.clocks.size() == 3);
  CHECK(clocks.clocks[1].rate == 3U << 29);
  CHECK(clocks.channels[2].clock == 1);
  CHECK(clocks.channels[2].thresholds[0] == kCertain / 3 * 2 + 1);
  CHECK(clocks.channels[1].thresholds[0] == uint64_t{9223372} << 20);
  // 0.625^3 < 0.25 < 0.625^2.
  CHECK(gap_of(clocks.clocks[1], uint64_t{1} << 62) == 2);
  CHECK(gap_of(clocks.clocks[2], 0) == 0);
}

TEST_CASE("the verifier's clocks agree with the engine's, at the very edges") {
  Oplog log;
  for (const double probability :
       {0.0, 1e-300, 1e-12, 0x1p-20, 1.1e-6, 1e-3, 1.5e-3, 0.25, 0.5, 1 - 0x1p-40, 1.0})
    log.channels.push_back(uniform_channel(1, false, std::array{1U, 2U, 3U}, probability));
  const Clocks engine = clocks_of(log);
  const PlainClocks plain(log.channels);
  for (size_t number = 0; number < log.channels.size(); ++number) {
    const Channel& channel = log.channels[number];
    const Thinning& thinning = engine.channels[number];
    REQUIRE(plain.of_channel[number] == thinning.clock);
    const Clock& clock = engine.clocks[thinning.clock];
    const PlainClock& own = plain.clocks[thinning.clock];
    for (const uint64_t quiet : clock.quiet) {
      for (const uint64_t uniform : {quiet - 2, quiet - 1, quiet})
        CHECK(own.gap(uniform) == gap_of(clock, uniform));
    }
    for (size_t k = 0; k < channel.outcomes.size(); ++k) {
      CHECK(own.outcome(channel, thinning.thresholds.at(k) - 1) == &channel.outcomes[k]);
      CHECK(own.outcome(channel, thinning.thresholds.at(k)) != &channel.outcomes[k]);
    }
  }
}

TEST_CASE("errors come at their rates") {
  for (const double probability : {0.0, 1e-4, 0.02, 0.7, 1.0}) {
    const uint64_t trips = probability < 0.01 ? 4000 : 100, bits = 1024 * trips;
    Oplog log = coin_flips(probability, trips);
    log.channels.push_back(chance_channel(probability * 1.2));  // Its clock is then too fast, and is thinned.
    const double spread = std::sqrt(probability * (1 - probability) / static_cast<double>(bits));
    CHECK(std::abs(share_of_ones(Replay(log, {}).rows({3, 0, 1024}), bits) - probability) <= 4 * spread);
  }
}

TEST_CASE("the replay knows small circuits") {
  const auto shots = [](std::vector<Op> ops, const Request& request = {}) {
    const Oplog log = {2, 0, {chance_channel(1), chance_channel(0)}, std::move(ops)};
    uint32_t seen = 0;  // A bit for each row.
    for (const std::byte row : Replay(log, request).rows({1, 0, 64})) seen |= 1U << static_cast<uint8_t>(row);
    return seen;
  };
  const Op h = {Kind::h, {0}}, cx = {Kind::cx, {0, 1}}, measure = {Kind::measure, {0, 1}};
  CHECK(shots({h, cx, measure}) == 0b1001);
  CHECK(shots({h, {Kind::s, {0, 0}}, h, measure}) == 0b0010);
  CHECK(shots({h, {Kind::s, {0, 0}}, h, measure}, {.skip_reference = true}) == 0b0001);
  // A Bell pair has YY = -1.
  CHECK(shots({h, cx, {Kind::s, {0, 1}}, {Kind::h, {0, 1}}, measure}) == 0b0110);
  CHECK(shots({h,
               {Kind::measure, {0}},
               {Kind::invert, {1}},
               {Kind::feedback, {1, pauli_x(1)}},
               {Kind::measure, {1}}}) == 0b1001);
  CHECK(shots({{Kind::error, {}, 1},
               {Kind::otherwise, {pauli_x(0)}},
               {Kind::otherwise, {pauli_x(1)}},
               measure}) == 0b0010);
  CHECK(shots({{Kind::sweep, {0, pauli_x(0), 1, pauli_x(1)}}, measure}, {.sweep = {1}}) == 0b0100);
}

}  // namespace
}  // namespace ketseal::frames
