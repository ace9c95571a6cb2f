#pragma once

#include "api/devices.h"
#include "oplog/oplog.h"

// Compares two op-logs of one source, whatever their widths and layouts.
namespace ketseal {

// Whether they have as many source qubits, and registers of the same sizes.
bool same_declarations(const Header& a, const Header& b);

// The next two take static op-logs with the same declarations.

// Whether each register bit ends as the same constant or as the measurement of the same source qubit.
bool same_readout(const Oplog& a, const Oplog& b);

// Runs both, and gives the 2-norm distance between their states.
double state_distance(const Oplog& a, const Oplog& b, const DeviceOptions& options);

}  // namespace ketseal
