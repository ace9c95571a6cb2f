#pragma once

#include <memory>

#include "engine/frames/sampler.h"
#include "engine/vulkan/gpu.h"

namespace ketseal::vulkan {

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job, Gpu& gpu);

}  // namespace ketseal::vulkan
