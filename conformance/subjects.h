#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "conformance/answer.h"
#include "conformance/batches.h"
#include "engine/device.h"

namespace ketseal::conformance {

// The verifier's replay.
Subject reference(unsigned threads);

using OpenDevice = std::function<std::unique_ptr<Device>()>;

// Whether a guard of the engine raised it, and not a call to the driver that failed.
bool is_guard(const Error& error);

// A device as a subject. It is opened when first needed, and again after a guard has fired.
class Runner {
 public:
  Runner(OpenDevice open, unsigned threads) : open_(std::move(open)), threads_(threads) {}

  Device& device();
  Answer operator()(const Oplog& log, const Request& request, Detail detail);
  // The root of the case's batch, or in its place the guard that fired.
  std::string root(const BatchCase& test, const Path& path);

 private:
  Answer after_guard(const Error& error);

  OpenDevice open_;
  unsigned threads_;
  std::unique_ptr<Device> device_;
};

}  // namespace ketseal::conformance
