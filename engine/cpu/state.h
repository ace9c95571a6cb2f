#pragma once

#include <memory>

#include "engine/cpu/program.h"
#include "engine/device.h"

namespace ketseal::cpu {

std::unique_ptr<State> start_state(const Machine& machine);

}  // namespace ketseal::cpu
