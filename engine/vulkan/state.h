#pragma once

#include <memory>

#include "engine/device.h"
#include "engine/vulkan/gpu.h"

namespace ketseal::vulkan {

// As Device::start.
std::unique_ptr<State> start_state(Gpu& gpu, const Oplog& log);

}  // namespace ketseal::vulkan
