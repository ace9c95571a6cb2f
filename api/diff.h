#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "api/devices.h"
#include "api/program.h"
#include "conformance/answer.h"

namespace ketseal {

constexpr uint64_t kDiffShots = uint64_t{1} << 20;

struct DiffOptions {
  DeviceOptions device;
  std::optional<std::string> setting;  // One that the conformance suite has for the device.
  std::optional<std::string> against;  // Another device, with default options. Otherwise the reference.
  std::optional<uint64_t> seed;        // By default the system draws one.
  uint64_t shots = 0;                  // With some, every kind of result is compared, and not only the state.
};

struct Diff {
  DeviceInfo device;
  std::optional<DeviceInfo> against;
  std::optional<uint64_t> seed;  // If it matters.
  std::optional<conformance::Difference> difference;
  std::optional<uint32_t> line;  // Of the source, if the program was compiled without fusing.
  std::string message;           // The difference in words, or the fault that both gave.
};

// Runs the program on both sides, and finds the op at which they part.
Diff diff(const Program& program, const DiffOptions& options, const Monitor& monitor = {});

// The same for any two subjects, whose names go into the message. Fills in all but the devices.
Diff diff(const Program& program, const Request& request, const conformance::Subject& first,
          const std::string& first_name, const conformance::Subject& second, const std::string& second_name);

}  // namespace ketseal
