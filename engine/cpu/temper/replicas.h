#pragma once

#include <memory>

#include "engine/temper/replicas.h"
#include "kernels/cpu/temper/kernels.h"

namespace ketseal::cpu {

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job, const TemperKernels& kernels,
                                                 unsigned threads);

}  // namespace ketseal::cpu
