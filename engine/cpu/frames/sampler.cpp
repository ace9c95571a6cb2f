#include "engine/cpu/frames/sampler.h"

#include "support/error.h"

namespace ketseal::cpu {

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job&, const FrameKernels&, unsigned) {
  throw Error(ErrorKind::device, "this device runs no frames op-log yet");
}

}  // namespace ketseal::cpu
