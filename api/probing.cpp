#include "api/probing.h"

#include <fmt/core.h>

#include "engine/engine.h"
#include "support/error.h"
#include "verifier/replay.h"

namespace ketseal {
namespace {

constexpr uint64_t kSeededCases = uint64_t{1} << 14;
static_assert(kSeededCases >= kRunProbeCases);

ProbedImplementation checked(const Device& device, std::vector<ProbeResult> probes) {
  ProbedImplementation probed{device.info().implementation, std::move(probes)};
  for (const auto& [recipe, answers_digest] : probed.probes) {
    if (run_probe(recipe, verifier::answer).answers_digest == answers_digest) continue;
    throw Error(ErrorKind::device,
                fmt::format("{} gives wrong answers in the probe of {} with seed {}, so nothing is signed",
                            probed.implementation.device, name_of(recipe.routine), recipe.seed));
  }
  return probed;
}

}  // namespace

ProbedImplementation probe_for_run(Device& device, uint32_t width, uint64_t seed) {
  return checked(device, probe(device, width, seed, kSeededCases));
}

ProbedImplementation probe_for_batch(Device& device) {
  const ProbeRecipe recipe = {Routine::mul_wide, fresh_seed(), kSeededCases};
  return checked(device, {run_probe(recipe, std::bind_front(&Device::answer, &device))});
}

}  // namespace ketseal
