#pragma once

namespace ketseal::cpu {

struct TemperKernels {};

}  // namespace ketseal::cpu
