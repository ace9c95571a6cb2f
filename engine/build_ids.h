#pragma once

#include <string_view>

// Computed from the sources at build time, as specs/implementation-id.md says.
namespace ketseal {

extern const std::string_view kCpuImplementationId;
extern const std::string_view kVulkanImplementationId;
extern const std::string_view kBuildId;

}  // namespace ketseal
