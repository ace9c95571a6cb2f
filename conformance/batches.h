#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/device.h"
#include "engine/frames/sampler.h"
#include "engine/temper/replicas.h"

// The cases of the kinds of op-log that make a batch: frames and temper. The answer is the root of the
// batch's tree, which covers every result.
namespace ketseal::conformance {

struct Sampling {
  frames::Oplog log;
  frames::Request request;
};

using BatchWork = std::variant<Sampling, temper::Oplog>;

struct BatchCase {
  std::string name;     // A group, "/" and the rest.
  std::string catches;  // The fault that it is there for.
  BatchWork work;
  Batch batch;
  std::string expected;  // In hex.

  std::string group() const { return name.substr(0, name.find('/')); }
  std::string_view kind() const { return std::holds_alternative<Sampling>(work) ? "frames" : "temper"; }
};

// Forces choices that the engine otherwise makes for speed.
struct Path {
  std::string name = "default";
  frames::Tuning frames = {};
  temper::Tuning temper = {};
};

std::string text_of(const BatchWork& work);

std::string replayed_root(const BatchWork& work, const Batch& batch);
std::string root_on(Device& device, const Path& path, const BatchWork& work, const Batch& batch);

std::vector<BatchCase> batch_vectors();
std::vector<BatchCase> random_batch_cases(uint64_t seed);

// Halves the batch of a case that fails, for as long as one half does.
BatchCase narrow(BatchCase test, const std::function<bool(const BatchCase&)>& fails);

}  // namespace ketseal::conformance
