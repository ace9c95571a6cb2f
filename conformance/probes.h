#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certs/implementation.h"
#include "engine/device.h"

namespace ketseal::conformance {

// Each routine that gates of either width can use on the device.
std::vector<Routine> routines_of(const Device& device);

struct CheckedProbe {
  ProbeResult result;                // Of the device's answers.
  std::optional<std::string> wrong;  // The first wrong answer, or the guard that fired.
  std::optional<Oplog> suspect;      // An op-log that makes the product that was wrong.
};

// Holds each answer against the verifier's.
CheckedProbe check_probe(Device& device, const ProbeRecipe& recipe);

}  // namespace ketseal::conformance
