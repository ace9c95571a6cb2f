#pragma once

#include <cstdint>

#include "certs/run_statement.h"
#include "engine/device.h"

namespace ketseal {

// Probes the device as a run certificate requires. Throws a device error unless its products are the
// verifier's.
ProbedImplementation probe_for_run(Device& device, uint32_t width);
// The same for a frames or temper op-log, whose only products are those of Philox.
ProbedImplementation probe_for_batch(Device& device);

}  // namespace ketseal
