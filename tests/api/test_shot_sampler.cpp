#include <doctest/doctest.h>

#include "api/frames/program.h"
#include "api/frames/sampler.h"
#include "support/error.h"

namespace ketseal {
namespace {

using Bytes = std::vector<uint8_t>;

// Detector 0 and observable 1 are one coin, detector 1 is always 1, and observable 0 is always 0.
constexpr const char* kCircuit = R"(X_ERROR(0.5) 0
X_ERROR(1) 1
M 0 1
DETECTOR rec[-2]
DETECTOR rec[-1]
OBSERVABLE_INCLUDE(1) rec[-2])";

const SamplerOptions kOptions{.request = {.output = frames::Output::detectors_and_observables},
                              .device = {.threads = 3}};

Bytes packed_shots(ShotSampler& sampler, const Batch& batch) {
  Bytes rows(batch.count);
  sampler.fill(batch, std::array{ShotBuffer{rows}});
  return rows;
}

TEST_CASE("a sampler fills buffers of each shape with the same shots") {
  const StimProgram program = compile_stim_program({"c.stim", kCircuit});
  ShotSampler sampler(program.log, kOptions);
  const Bytes all = packed_shots(sampler, {7, 0, 300'000});
  CHECK(std::ranges::count(all, 0b1011) + std::ranges::count(all, 0b0010) == all.size());
  CHECK(std::ranges::count(all, 0b1011) == doctest::Approx(150'000).epsilon(0.01));

  const Batch batch{7, 1001, 298'000};
  Bytes detectors(2 * batch.count), observables(batch.count), due_detectors, due_observables;
  sampler.fill(batch, std::array{ShotBuffer{detectors, ShotPart::detectors, false},
                                 ShotBuffer{observables, ShotPart::observables}});
  for (const uint8_t row : std::span(all).subspan(batch.first, batch.count)) {
    due_detectors.insert(due_detectors.end(), {static_cast<uint8_t>(row & 1), 1});
    due_observables.push_back(row >> 2);
  }
  CHECK(detectors == due_detectors);
  CHECK(observables == due_observables);
  CHECK_THROWS_WITH(sampler.fill(batch, std::array{ShotBuffer{detectors}}),
                    "found a buffer of 596000 bytes, expected 298000 rows of 1");
}

TEST_CASE("a sampler that was stopped goes on with the same shots") {
  const StimProgram program = compile_stim_program({"c.stim", kCircuit});
  ShotSampler sampler(program.log, kOptions);
  const Bytes before = packed_shots(sampler, {7, 0, 5000});
  CHECK_THROWS_WITH(sampler.stream({7, 0, uint64_t{1} << 60}, {}, {.progress = [](double) { return false; }}),
                    "stopped before the last shot");
  CHECK(packed_shots(sampler, {7, 0, 5000}) == before);
}

}  // namespace
}  // namespace ketseal
