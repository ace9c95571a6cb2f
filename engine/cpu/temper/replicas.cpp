#include "engine/cpu/temper/replicas.h"

#include "support/error.h"

namespace ketseal::cpu {

std::unique_ptr<temper::Replicas> start_replicas(const temper::Job&, const TemperKernels&, unsigned) {
  throw Error(ErrorKind::device, "this device runs no temper op-log yet");
}

}  // namespace ketseal::cpu
