#pragma once

#include <cstdint>
#include <span>

// The compiled kernels, embedded at build time. Those that touch amplitudes come in both widths.
namespace ketseal::vulkan {

using Spirv = std::span<const uint32_t>;

extern const Spirv kGates32, kGates64;
extern const Spirv kPairs32, kPairs64;
extern const Spirv kSums32, kSums64;
extern const Spirv kHash;
extern const Spirv kProbe;

}  // namespace ketseal::vulkan
