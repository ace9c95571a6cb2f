#pragma once

#include <cstdint>

#include "api/seed.h"
#include "certs/run_statement.h"
#include "engine/device.h"

namespace ketseal {

// Probes the device as a run certificate requires. Throws a device error unless its products are the
// verifier's.
ProbedImplementation probe_for_run(Device& device, uint32_t width, uint64_t seed = fresh_seed());
// The same for a frames or temper op-log, whose only products are those of Philox.
ProbedImplementation probe_for_batch(Device& device);

}  // namespace ketseal
