#pragma once

#include <span>
#include <vector>

#include "engine/vulkan/gpu.h"

namespace ketseal::vulkan {

// As Device::answer.
std::vector<Int128> answer_on(Gpu& gpu, Routine routine, std::span<const Operands> cases);

// Sets the form of multiply to the first allowed one that gets some known answers right. Throws a device
// error if none does.
void choose_multiply(Gpu& gpu);

}  // namespace ketseal::vulkan
