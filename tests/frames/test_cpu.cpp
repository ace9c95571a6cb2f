#include <atomic>
#include <cfenv>
#include <map>
#include <thread>

#include "engine/cpu/cpu.h"
#include "engine/frames/reference.h"
#include "support/error.h"
#include "tests/frames/against_replay.h"

namespace ketseal::frames {
namespace {

TEST_CASE("every method and instruction set gives the replay's rows") {
  std::map<Method, unsigned> taken;
  for (const std::string& instructions : cpu_instruction_sets()) {
    for (uint32_t seed = 0; seed < 120; ++seed) {
      INFO(instructions, ", seed ", seed);
      const auto device = open_cpu({.threads = 1 + seed % 3, .instruction_set = instructions});
      const Oplog log = random_oplog(seed, {2 + seed % 9, seed % 11 == 0 ? 600U : 50U, seed % 4 != 0});
      for (const Method method : {Method::frames, Method::tables, Method::sparse_tables}) {
        const Job job = {log, request_number(seed), {.method = method, .piece_bytes = 1}};
        ++taken[check_against_replay(*device, job, batch_number(seed, seed % 7 == 0 ? 2500 : 200))];
      }
    }
  }
  CHECK(taken[Method::tables] > 60);
  CHECK(taken[Method::sparse_tables] > 60);
}

TEST_CASE("the reference sample of many qubits is the replay's") {
  const auto device = open_cpu({});
  for (const uint32_t qubits : {3, 6, 12, 30, 64, 65, 200}) {
    INFO(qubits, " qubits");
    const Oplog log = random_oplog(qubits, {qubits, 1500});
    check_against_replay(*device, {log, {}}, {1, 0, 2});
  }
  // Spread out, the qubits fall in chunks of several words.
  Oplog log = random_oplog(1, {8, 300});
  std::erase_if(log.ops, [](const Op& op) { return op.kind > Kind::reset || op.kind == Kind::pauli; });
  log.qubits *= 601;
  for (Op& op : log.ops) std::ranges::for_each(op.targets, [](uint32_t& qubit) { qubit *= 601; });
  check_against_replay(*device, {log, {}}, {1, 0, 64});
}

TEST_CASE("a reference sample with folded loops is the replay's") {
  const auto device = open_cpu({});
  for (uint32_t seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    Oplog log = random_oplog(seed, {2 + seed % 4, 4 + seed % 20});
    std::erase_if(log.ops, [](const Op& op) { return op.kind >= Kind::noise && op.kind <= Kind::otherwise; });
    const std::vector<Op> body = log.ops;
    // A counter in the records, whose cycle the tableau does not show. It changes records of earlier trips.
    const std::vector<Op> counter = {{Kind::reset, {0}},
                                     {Kind::feedback, {1, pauli_x(0), 2 + seed % 3, pauli_x(0)}},
                                     {Kind::measure, {0}},
                                     {Kind::reset, {0}},
                                     {Kind::invert, {1 + seed % 5}}};
    log.ops = {{Kind::pad, {}, 4}, {Kind::repeat, {}, 1 + seed % 3}, {Kind::repeat, {}, 200 + seed}};
    if (seed % 5 != 0) log.ops.insert(log.ops.end(), body.begin(), body.end());
    if (seed % 2 == 0) log.ops.insert(log.ops.end(), counter.begin(), counter.end());
    log.ops.insert(log.ops.end(), {{Kind::end}, {Kind::h, {1}}, {Kind::end}, {Kind::measure, {0, 1}}});
    log.ops.insert(log.ops.end(), body.begin(), body.end());
    check_against_replay(*device, {log, {}}, {1, 0, 1});
  }
}

TEST_CASE("the reference sample does not go through every trip") {
  for (const uint64_t trips : {uint64_t{1} << 37, (uint64_t{1} << 37) + 1}) {
    const Oplog log = {
        .qubits = 1,
        .ops = {{Kind::repeat, {}, trips}, {Kind::pauli, {pauli_x(0)}}, {Kind::end}, {Kind::measure, {0}}}};
    CHECK(reference_row({log, {}}, shape_of(log, {})) == std::vector{trips % 2});
  }
}

TEST_CASE("long rows come a whole pass at a time, unless that leaves threads idle") {
  const Oplog log = coin_flips(0.001, 131080);
  const auto pieces = [&](unsigned threads, uint64_t shots) {
    const auto device = open_cpu({.threads = threads});
    unsigned count = 0;
    device->start_sampler({log, {}})->sample({1, 0, shots}, {.deliver = [&](const Piece&) { ++count; }});
    return count;
  };
  CHECK(pieces(1, 1024) == 2);
  CHECK(pieces(4, 512) == 4);
  check_against_replay(*open_cpu({.threads = 2}), {log, {}}, {1, 400, 300});
}

TEST_CASE("estimated gaps are the exact ones in every rounding mode") {
  for (const std::string& instructions : cpu_instruction_sets()) {
    const auto device = open_cpu({.threads = 1, .instruction_set = instructions});
    for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
      for (const double probability : {1.0, 0.5, 0.01}) {
        INFO(instructions, ", mode ", mode, ", p = ", probability);
        const Oplog log = coin_flips(probability, 100);
        REQUIRE(std::fesetround(mode) == 0);
        check_against_replay(*device, {log, {}}, {5, 0, 512});
        std::fesetround(FE_TONEAREST);
      }
    }
  }
}

TEST_CASE("estimated gaps are the exact ones at every rate") {
  for (const std::string& instructions : cpu_instruction_sets()) {
    const auto device = open_cpu({.instruction_set = instructions});
    for (const double probability : {1.0, 1 - 0x1p-32, 0.5, 0.3, 0.01, 1e-3, 1e-4, 1e-6}) {
      INFO(instructions, ", p = ", probability);
      const Oplog log = coin_flips(probability, static_cast<uint64_t>(std::min(10 / probability, 1e5)));
      check_against_replay(*device, {log, {.skip_reference = true}}, {5, 0, 1024});
    }
  }
}

TEST_CASE("a sampler turns to tables after enough small batches, with the same rows") {
  const Oplog log = random_oplog(3, {.linear = true});
  const auto device = open_cpu({});
  const auto sampler = device->start_sampler({log, {Output::detectors}});
  const std::vector<std::byte> first = rows_of(*sampler, {9, 100, 1000});
  CHECK(sampler->method() == Method::frames);
  for (int k = 0; k < 30; ++k) CHECK(rows_of(*sampler, {9, 100, 1000}) == first);
  CHECK(sampler->method() == Method::tables);
}

TEST_CASE("pieces come in order, cut at blocks, each in a slot of its own") {
  const Oplog log = coin_flips(0.1, 9);
  const auto device = open_cpu({.threads = 4});
  const auto sampler = device->start_sampler({log, {}, {.piece_bytes = 1}});
  std::vector<std::atomic<uint64_t>> prepared(sampler->slots());
  uint64_t next = 777;
  bool orderly = true;
  const Consumer consumer = {[&](const Piece& piece) { prepared.at(piece.slot) += piece.shots.end(); },
                             [&](const Piece& piece) {
                               orderly = orderly && piece.shots.first == next &&
                                         (next == 777 || next % 1024 == 0) &&
                                         prepared.at(piece.slot).exchange(0) == piece.shots.end();
                               next = piece.shots.end();
                             }};
  sampler->sample({1, 777, 300000}, consumer);
  CHECK(orderly);
  CHECK(next == 300777);

  const auto refuse = [](const Piece& piece) {
    if (piece.shots.first == 10240) throw Error(ErrorKind::file, "full");
  };
  CHECK_THROWS_WITH(sampler->sample({1, 0, uint64_t{1} << 60}, {.prepare = refuse}), "full");
  CHECK_THROWS_WITH(sampler->sample({1, 0, uint64_t{1} << 60}, {.deliver = refuse}), "full");
  CHECK_THROWS_AS(sampler->sample({1, uint64_t{1} << 63, 1}, {}), Error);
  CHECK(rows_of(*sampler, {1, 5, 0}).empty());
}

TEST_CASE("a stop request ends a long shot, and rows may be empty") {
  Oplog log = coin_flips(0.1, uint64_t{1} << 36);
  const auto device = open_cpu({});
  CHECK(rows_of(*device->start_sampler({log, {Output::detectors}}), {1, 0, 5000}).empty());

  log.ops.push_back({Kind::detector, {1}});
  const std::stop_source source;
  const auto sampler = device->start_sampler({log, {Output::detectors}, {}, source.get_token()});
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    source.request_stop();
  });
  CHECK_THROWS_WITH(sampler->sample({1, 0, 1}, {}), "sampling was stopped");
}

}  // namespace
}  // namespace ketseal::frames
