#include "engine/vulkan/frames/sampler.h"

#include "support/error.h"

namespace ketseal::vulkan {

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job&, Gpu&) {
  throw Error(ErrorKind::device, "this device runs no frames op-log yet");
}

}  // namespace ketseal::vulkan
