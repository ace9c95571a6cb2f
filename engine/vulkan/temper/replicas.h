#pragma once

#include <memory>

#include "engine/temper/replicas.h"
#include "engine/vulkan/gpu.h"

namespace ketseal::vulkan {

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job, Gpu& gpu);

}  // namespace ketseal::vulkan
