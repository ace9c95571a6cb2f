#pragma once

#include "kernels/vulkan/spirv.h"

namespace ketseal::vulkan {

extern const Spirv kTemperSweep, kTemperSweepAlike;
extern const Spirv kTemperCount;
extern const Spirv kTemperSettle;
extern const Spirv kTemperTrade;

}  // namespace ketseal::vulkan
