#pragma once

#include <cstdint>

#include "certs/run_statement.h"
#include "engine/device.h"

namespace ketseal {

// Probes the device as a run certificate requires. Throws a device error unless its products are the
// verifier's.
ProbedImplementation probe_for_run(Device& device, uint32_t width);

}  // namespace ketseal
