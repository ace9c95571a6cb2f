// Each guard is made to fire, by a driver that misbehaves. volk calls the driver through pointers, and a test
// puts a faulty function in front of one.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>
#include <volk.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include "engine/vulkan/vulkan.h"
#include "kernels/vulkan/interface.h"
#include "tests/common/against_replay.h"
#include "tests/common/scratch.h"
#include "tests/vulkan/gates.h"

namespace ketseal::testing {
namespace {

using doctest::Contains;

template <class Action>
doctest::String failure_of(const Action& action) {
  return test::failure_of(action).c_str();
}

const int kLayerSettings =
    setenv("VK_LAYER_SETTINGS_PATH", KETSEAL_SOURCE_DIR "/tests/vulkan/vk_layer_settings.txt", 1);

// While it lasts, calls through `pointer` go to `stand_in`, which is given the driver's function first.
template <class Result, class... Arguments>
class Intercept {
 public:
  using Function = Result (*)(Arguments...);

  template <class StandIn>
  Intercept(Result (*&pointer)(Arguments...), StandIn stand_in) : pointer_(pointer) {
    REQUIRE(!vulkan_devices().empty());
    real_ = pointer;
    current = [stand_in, real = real_](Arguments... arguments) { return stand_in(real, arguments...); };
    pointer = [](Arguments... arguments) { return current(arguments...); };
  }
  Intercept(const Intercept&) = delete;
  Intercept& operator=(const Intercept&) = delete;
  ~Intercept() { pointer_ = real_; }

 private:
  static inline std::function<Result(Arguments...)> current;
  Function& pointer_;
  Function real_ = nullptr;
};

using Words = std::vector<uint32_t>;
using Edit = std::function<void(Words&)>;

Words edited(const void* data, size_t bytes, const Edit& edit) {
  Words words(bytes / sizeof(uint32_t));
  std::memcpy(words.data(), data, bytes);
  edit(words);
  return words;
}

auto edit_records(const Edit& edit) {
  return Intercept(vkCmdUpdateBuffer,
                   [edit](auto real, auto commands, auto buffer, auto offset, auto bytes, auto data) {
                     real(commands, buffer, offset, bytes, edited(data, bytes, edit).data());
                   });
}

template <class Arguments>
auto edit_arguments(void (*edit)(Arguments&)) {
  return Intercept(vkCmdPushConstants, [edit](auto real, auto commands, auto layout, auto stages, auto offset,
                                              auto bytes, auto data) {
    const Words push =
        edited(data, bytes, [&](Words& words) { edit(*reinterpret_cast<Arguments*>(&words[1])); });
    real(commands, layout, stages, offset, bytes, push.data());
  });
}

// Edits every SPIR-V instruction, as a driver that miscompiles would.
auto edit_instructions(const std::function<void(uint32_t opcode, std::span<uint32_t> operands)>& edit) {
  return Intercept(vkCreateShaderModule,
                   [edit](auto real, auto device, auto info, auto allocator, auto module) {
                     const Words code = edited(info->pCode, info->codeSize, [&](Words& words) {
                       for (size_t at = 5; at < words.size(); at += words[at] >> 16) {
                         edit(words[at] & 0xffff, std::span(words).subspan(at + 1, (words[at] >> 16) - 1));
                       }
                     });
                     VkShaderModuleCreateInfo changed = *info;
                     changed.pCode = code.data();
                     return real(device, &changed, allocator, module);
                   });
}

// A state with no zeros, on a device of its own because a fault is final, and one more gate to apply.
struct Victim {
  explicit Victim(const VulkanOptions& options = {}) : device(open_vulkan(options)) {
    log.ops.emplace_back(real_gate(log.header, {0}, {0.6, -0.8, 0.8, 0.6}));
    state = device->start(log);
    state->apply(0, kQubits);
  }
  doctest::String failure_of_gate() const {
    return failure_of([&] { state->apply(kQubits, kQubits + 1); });
  }

  static constexpr uint32_t kQubits = 6;
  Oplog log = spread_log(kQubits);
  std::unique_ptr<Device> device;
  std::unique_ptr<State> state;
};

TEST_CASE("a malformed record is reported and never run") {
  // One trip of one step: its slots and count, then the StepRecord from word 4.
  const std::vector<std::pair<std::string, Edit>> damages = {
      {"a slot outside the tile", [](Words& words) { words[1] = Victim::kQubits; }},
      {"one qubit in two slots", [](Words& words) { words[1] = words[0]; }},
      {"steps past the buffer", [](Words& words) { words[3] = 1U << 20; }},
      {"an unknown kind", [](Words& words) { words[4] |= 0x80; }},
      {"too many terms", [](Words& words) { words[4] |= 0x400; }},
      {"too many selectors", [](Words& words) { words[4] |= 0xb0000; }},
      {"a table past the buffer", [](Words& words) { words[8] = 1U << 20; }},
      {"a flip of no slot", [](Words& words) { words[9] |= 8; }},
  };
  for (const auto& damage : damages) {
    INFO(damage.first);
    const Victim victim;
    std::vector<std::byte> buffer;
    // A software driver's leaf stays in sight after the fault. A GPU's is a copy, which shows nothing.
    const std::span<const std::byte> leaf = victim.state->read_leaf(0, buffer);
    const std::vector<std::byte> before(leaf.begin(), leaf.end());
    const auto driver = edit_records(damage.second);
    CHECK(victim.failure_of_gate() == Contains("a kernel met a malformed record"));
    CHECK(std::ranges::equal(leaf, before));
  }
}

TEST_CASE("every kernel refuses an index outside the state") {
  const Contains refusal("a kernel met an index outside the state");
  const Victim victim;
  SUBCASE("gates") {
    const auto driver = edit_arguments(+[](vulkan::GatesArguments& arguments) { arguments.tile <<= 1; });
    CHECK(victim.failure_of_gate() == refusal);
  }
  SUBCASE("pairs") {
    const auto driver =
        edit_arguments(+[](vulkan::PairsArguments& arguments) { arguments.partner_bit = 64; });
    victim.state->collapse({.qubit = 5});
    CHECK(failure_of([&] { victim.state->apply(0, 0); }) == refusal);
  }
  SUBCASE("sums") {
    const auto driver = edit_arguments(+[](vulkan::SumsArguments& arguments) { arguments.flips = 64; });
    CHECK(failure_of([&] { victim.state->leaf_weights(); }) == refusal);
  }
  SUBCASE("probe") {
    const auto driver = edit_arguments(+[](vulkan::ProbeArguments& arguments) { ++arguments.cases; });
    CHECK(failure_of([&] { victim.device->answer(Routine::fx64, std::vector<Operands>(3)); }) == refusal);
  }
  SUBCASE("hash") {
    const Oplog log{plain_header(17)};
    const auto gpu = open_vulkan({.multiply = Multiply::portable, .as_gpu = true});
    const auto driver = edit_arguments(+[](vulkan::HashArguments& arguments) { ++arguments.leaves; });
    CHECK(failure_of([&] { gpu->start(log)->leaf_digests(log.header, 1); }) == refusal);
  }
}

TEST_CASE("dropped work is reported, and the device does no more") {
  const Victim victim({.tile_qubits = 4});
  SUBCASE("a group that never ran") {
    const Intercept driver(
        vkCmdDispatch, [](auto real, auto commands, auto x, auto y, auto z) { real(commands, x - 1, y, z); });
    CHECK(victim.failure_of_gate() == Contains("dropped work: 1 of its workgroups did not finish"));
  }
  SUBCASE("a loop that ended early") {
    const auto driver = edit_arguments(+[](vulkan::GatesArguments& arguments) { --arguments.trips; });
    CHECK(failure_of([&] { victim.state->apply(0, 4); }) == Contains("loops were cut short"));
  }
  SUBCASE("a submission that never ran") {
    const Intercept driver(vkQueueSubmit, [](auto real, auto queue, auto, auto, auto fence) {
      return real(queue, 0, nullptr, fence);
    });
    CHECK(victim.failure_of_gate() == Contains("dropped work"));
  }
  CHECK(failure_of([&] { victim.state->restart(); }) == Contains("dropped work"));
}

TEST_CASE("a lost device gives no result") {
  const Victim victim;
  {
    const Intercept driver(vkQueueSubmit, [](auto...) { return VK_ERROR_DEVICE_LOST; });
    CHECK(victim.failure_of_gate() == "device: Vulkan could not submit work: the device was lost");
  }
  CHECK(failure_of([&] { victim.state->leaf_digests(victim.log.header, 1); }) ==
        Contains("the device was lost"));
}

TEST_CASE("a wrong native multiply gives way to the portable one, and a wrong portable one is refused") {
  constexpr uint32_t kOpConstant = 43;
  constexpr uint32_t kOpSMulExtended = 152;
  bool both = false;
  const auto driver = edit_instructions([&](uint32_t opcode, std::span<uint32_t> operands) {
    if (opcode == kOpSMulExtended) operands[3] = operands[2];
    if (both && opcode == kOpConstant && operands[2] == 0xffff) operands[2] = 0x7fff;
  });
  CHECK(open_vulkan({})->info().implementation.variant == "portable");
  CHECK(failure_of([] { open_vulkan({.multiply = Multiply::native}); }) ==
        Contains("native multiply failed"));
  both = true;
  CHECK(failure_of([] { open_vulkan({}); }) == Contains("portable multiply failed the known-answer check"));
}

TEST_CASE("memory") {
  const Victim victim;
  unsigned allocations = 0;
  const Intercept driver(vkAllocateMemory, [&](auto...) {
    ++allocations;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  });
  const Oplog huge{plain_header(50)};
  const doctest::String refusal = failure_of([&] { victim.device->start(huge); });
  CHECK(refusal == Contains("memory: a state of 50 qubits at width 32 needs 8"));
  CHECK(refusal == Contains("is available"));
  CHECK(allocations == 0);
  CHECK(victim.state->copy() == nullptr);
  CHECK(allocations == 1);
  CHECK(victim.failure_of_gate() == "no error");
}

TEST_CASE("a pass of 65,536 tiles is cut into dispatches that every device takes") {
  const Oplog log = spread_log(19);
  const auto device = open_vulkan({.tile_qubits = 3});
  uint32_t most = 0;
  const Intercept driver(vkCmdDispatch, [&](auto real, auto commands, auto x, auto y, auto z) {
    most = std::max(most, x);
    real(commands, x, y, z);
  });
  CHECK(simulated(*device, log, {}) == replayed(log, {}));
  CHECK(most <= 65535);
}

TEST_CASE("a range that comes again is not sent again") {
  const Victim victim;
  unsigned uploads = 0;
  const auto driver = edit_records([&](Words&) { ++uploads; });
  for (int trip = 0; trip < 3; ++trip) victim.state->copy()->apply(Victim::kQubits, Victim::kQubits + 1);
  CHECK(uploads == 1);
}

TEST_CASE("devices are found by number or name, and never by chance") {
  const std::vector<DeviceInfo> devices = vulkan_devices();
  REQUIRE(!devices.empty());
  const std::string& name = devices[0].implementation.device;
  CHECK(open_vulkan({.device = "0"})->info().implementation.device == name);
  CHECK(open_vulkan({.device = name.substr(1)})->info().id == "vulkan:0");
  for (const char* missing : {"99", "no such GPU"}) {
    CHECK(
        failure_of([&] { open_vulkan({.device = missing}); }) ==
        Contains(fmt::format("device: found no Vulkan device '{}'; vulkan:0 is {}", missing, name).c_str()));
  }
}

volatile std::sig_atomic_t trapped = 0;

TEST_CASE("the validation layer, if it is asked for, would stop the suite at a missing barrier") {
  REQUIRE(kLayerSettings == 0);
  const char* layers = std::getenv("VK_INSTANCE_LAYERS");
  if (layers == nullptr || std::strstr(layers, "validation") == nullptr) return;
  const Victim victim;
  // The layer's messages are hidden, since the same words in the output mean that the suite failed.
  std::fflush(stdout);
  const int output = dup(STDOUT_FILENO);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  const auto before = std::signal(SIGTRAP, [](int) { trapped = 1; });
  const Intercept driver(vkCmdPipelineBarrier, [](auto...) {});
  victim.failure_of_gate();
  std::signal(SIGTRAP, before);
  std::fflush(stdout);
  dup2(output, STDOUT_FILENO);
  close(output);
  close(nowhere);
  CHECK(trapped == 1);
}

}  // namespace
}  // namespace ketseal::testing
