#include <string_view>

#include "engine/vulkan/vulkan.h"
#include "support/error.h"
#include "tests/frames/against_replay.h"

namespace ketseal::frames {
namespace {

// Never closed, since the layers that a device calls may be gone by the time that statics are destroyed.
Device& device(bool as_gpu) {
  static Device* const kPlain = open_vulkan({}).release();
  static Device* const kAsGpu = open_vulkan({.multiply = Multiply::portable, .as_gpu = true}).release();
  return as_gpu ? *kAsGpu : *kPlain;
}

TEST_CASE("Vulkan gives the replay's rows, however it is cut into dispatches") {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    const Oplog log = random_oplog(seed, {2 + seed % 9, seed % 11 == 0 ? 400U : 50U, seed % 3 == 0});
    const Job job = {log, request_number(seed), {.piece_bytes = seed % 2, .dispatch_turns = seed % 4 * 150}};
    check_against_replay(device(seed % 6 == 1), job, batch_number(seed, seed % 7 == 0 ? 4000 : 200));
  }
}

TEST_CASE("Vulkan finishes far more trips than a driver allows one kernel") {
  for (const auto& [probability, trips] : {std::pair{1e-3, 100000}, {1.0, 1500}, {1e-7, 100000}}) {
    const Oplog log = coin_flips(probability, trips);
    check_against_replay(device(false), {log, {.skip_reference = true}}, {1, 0, 128});
  }
}

TEST_CASE("a driver that cuts loops short gives a fault, never wrong rows") {
  const Oplog log = coin_flips(1, 1500);
  const auto fresh = open_vulkan({});
  try {
    check_against_replay(*fresh, {log, {}, {.dispatch_turns = 1U << 18}}, {1, 0, 64});
  } catch (const Error& error) {
    CHECK(std::string_view(error.what()).ends_with("a kernel's loops were cut short"));
  }
}

}  // namespace
}  // namespace ketseal::frames
