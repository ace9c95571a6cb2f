#include "engine/vulkan/temper/replicas.h"

#include "support/error.h"

namespace ketseal::vulkan {

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job&, Gpu&) {
  throw Error(ErrorKind::device, "this device runs no temper op-log yet");
}

}  // namespace ketseal::vulkan
