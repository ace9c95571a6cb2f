#include "api/probing.h"

#include <fmt/core.h>

#include "conformance/probes.h"
#include "support/error.h"

namespace ketseal {
namespace {

constexpr uint64_t kSeededCases = uint64_t{1} << 14;
static_assert(kSeededCases >= kRunProbeCases);

ProbedImplementation checked(Device& device, const std::vector<Routine>& routines, uint64_t seed) {
  ProbedImplementation probed{device.info().implementation};
  for (const Routine routine : routines) {
    const conformance::CheckedProbe probe = conformance::check_probe(device, {routine, seed, kSeededCases});
    if (probe.wrong) {
      throw Error(
          ErrorKind::device,
          fmt::format("{} gives wrong answers in the probe of {} with seed {}, so nothing is signed: {}",
                      probed.implementation.device, name_of(routine), seed, *probe.wrong));
    }
    probed.probes.push_back(probe.result);
  }
  return probed;
}

}  // namespace

ProbedImplementation probe_for_run(Device& device, uint32_t width, uint64_t seed) {
  return checked(device, device.routines(width), seed);
}

ProbedImplementation probe_for_batch(Device& device) {
  return checked(device, {Routine::mul_wide}, fresh_seed());
}

}  // namespace ketseal
