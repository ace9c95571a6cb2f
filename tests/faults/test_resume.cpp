#include <doctest/doctest.h>

#include <array>

#include "api/checkpoint.h"
#include "engine/cpu/cpu.h"
#include "engine/vulkan/vulkan.h"
#include "oplog/random_oplog.h"
#include "tests/common/against_replay.h"
#include "tests/common/scratch.h"

namespace ketseal::testing {
namespace {

using test::failure_of;
using test::ScratchFolder;

// Goes on from the folder's checkpoint, and saves and stops at its `pauses`th pause.
std::string run_a_while(Device& device, const Oplog& log, const Request& request,
                        const std::filesystem::path& folder, size_t pauses, size_t max_copies = 64) {
  Checkpoint checkpoint(folder, log);
  checkpoint.set_request(request);
  EngineOptions options{.threads = 2, .max_copies = max_copies, .pause_work = 0};
  options.at_pause = [&](const Pause& pause) {
    REQUIRE((pause.done >= 0 && pause.done <= 1));
    if (--pauses > 0) return;
    checkpoint.save(pause.snapshot(), pause.state, 2);
    throw Error(ErrorKind::stopped, "stopped");
  };
  if (const std::optional<CheckpointRecord>& found = checkpoint.found()) options.resumed = &found->snapshot;
  options.load = [&](State& state) { checkpoint.load(state, 2); };
  return simulated(device, log, request, options);
}

TEST_CASE("a run that keeps stopping and moving to another device gives the replay's results") {
  const std::array devices = {open_cpu({2, "", 7, 5}), open_vulkan({}), open_cpu({}),
                              open_vulkan({.shard_qubits = 6, .as_gpu = true})};
  size_t stops = 0, faults = 0;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const RandomOplogShape shape{.qubits = std::array{0U, 3U, 8U, 9U, 14U}.at(seed % 5),
                                 .width = seed % 3 == 0 ? 64U : 32U,
                                 .ops = 30,
                                 .wild = seed % 7 == 0,
                                 .dynamic = seed % 2 == 1};
    INFO("seed ", seed);
    const Oplog log = random_oplog(shape, seed);
    const Request request = full_request(log, seed, 6);
    const ScratchFolder folder;
    std::string results;
    // Observables start again after a stop, and so does a shot that fails, so the stints must grow.
    for (size_t stint = 1;; ++stint, ++stops) {
      const size_t device = stops % (shape.qubits > 9 ? 3 : 4);  // Hundreds of shards are slow.
      results = run_a_while(*devices.at(device), log, request, folder.path, stint, seed % 4 == 1 ? 0 : 64);
      if (!results.starts_with("stopped")) break;
    }
    CHECK(results == replayed(log, request));
    faults += results.starts_with("digest") ? 0 : 1;
  }
  CHECK(stops > 150);
  CHECK((faults > 0 && faults < 15));
}

TEST_CASE_FIXTURE(ScratchFolder, "a checkpoint with any byte changed, or cut anywhere, is refused") {
  const std::unique_ptr<Device> device = open_cpu({});
  const Oplog log = random_oplog({.qubits = 3, .ops = 30, .dynamic = true}, 1);
  const Request request = full_request(log, 1, 6);
  REQUIRE(run_a_while(*device, log, request, path, 5).starts_with("stopped"));
  const std::string saved = read("run.checkpoint");
  const auto refused = [&](const std::string& bytes) {
    write("run.checkpoint", bytes);
    return failure_of([&] { Checkpoint(path, log).load(*device->start(log), 1); }).starts_with("input: ");
  };
  CHECK_FALSE(refused(saved));
  CHECK(refused(saved + '\0'));
  for (size_t at = 0; at < saved.size(); ++at) {
    INFO("byte ", at);
    std::string changed = saved;
    changed[at] ^= 1;
    CHECK(refused(changed));
    CHECK(refused(saved.substr(0, at)));
  }
}

TEST_CASE("a snapshot that would lead the engine astray does not fit") {
  Oplog log{plain_header(1), {Loop{2}, Reset{0}, Break{}, End{}}};
  const Request request{.shots = 2};
  const Snapshot good{{.op = 1, .trips = {1}}, {ShotStatus::finished, ShotStatus::running}, {0}};
  CHECK(fits(good, log, request));
  for (void (*spoil)(Snapshot&) : std::initializer_list<void (*)(Snapshot&)>{
           [](Snapshot& bad) { bad.cursor.op = 5; }, [](Snapshot& bad) { bad.cursor.trips.clear(); },
           [](Snapshot& bad) { bad.cursor.bits = {0}; }, [](Snapshot& bad) { bad.cursor.steps = UINT64_MAX; },
           [](Snapshot& bad) { bad.shots.pop_back(); }, [](Snapshot& bad) { bad.shots[1] = ShotStatus{3}; },
           [](Snapshot& bad) {
             bad.shots = {ShotStatus::waiting, ShotStatus::finished};
           },
           [](Snapshot& bad) { bad.outcomes.clear(); }, [](Snapshot& bad) { bad.expectations.resize(1); }}) {
    Snapshot bad = good;
    spoil(bad);
    CHECK_FALSE(fits(bad, log, request));
  }
}

}  // namespace
}  // namespace ketseal::testing
