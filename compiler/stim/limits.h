#pragma once

#include <cstdint>

// What a circuit may ask of the reader, beside oplog/frames/oplog.h. docs/sampling.md lists these for users.
namespace ketseal::stim {

constexpr uint64_t kMaxFileBytes = uint64_t{1} << 30;
constexpr uint32_t kMaxIndex = (1U << 24) - 1;  // Of a qubit, a sweep bit or a lookback, as in Stim.
constexpr uint32_t kMaxArguments = 255;

}  // namespace ketseal::stim
