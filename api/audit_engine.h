#pragma once

#include "api/audit.h"
#include "api/devices.h"

namespace ketseal {

// One device serves the whole audit, so "auto" is the CPU.
AuditEngine open_engine(const DeviceOptions& options);

}  // namespace ketseal
