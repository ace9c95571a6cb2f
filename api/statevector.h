#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "api/devices.h"
#include "api/program.h"

namespace ketseal {

// The state that the digest covers, in source order with idle qubits included. The seed picks shot 0's path
// through a dynamic circuit, and such a circuit needs one.
std::vector<std::complex<double>> statevector(const Program& program, std::optional<uint64_t> seed = {},
                                              const DeviceOptions& device = {}, const Monitor& monitor = {});

}  // namespace ketseal
