#pragma once

namespace ketseal::cpu {

struct FrameKernels {};

}  // namespace ketseal::cpu
