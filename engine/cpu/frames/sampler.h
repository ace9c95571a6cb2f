#pragma once

#include <memory>

#include "engine/frames/sampler.h"
#include "kernels/cpu/frames/kernels.h"

namespace ketseal::cpu {

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job, const FrameKernels& kernels,
                                               unsigned threads);

}  // namespace ketseal::cpu
