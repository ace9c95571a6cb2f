#pragma once

#include <memory>

#include "engine/cpu/program.h"
#include "engine/device.h"

namespace ketseal::cpu {

// A state that lists its few amplitudes that are not 0, and so neither touches nor sweeps the memory of the
// others. Once there are too many, or anything but gates and readings is asked, a whole state takes over.
std::unique_ptr<State> start_sparse(const Machine& machine);

}  // namespace ketseal::cpu
