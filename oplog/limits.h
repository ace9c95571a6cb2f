#pragma once

#include <cstdint>

// What an op-log and a request may hold. docs/limits.md lists these for users.
namespace ketseal::limits {

constexpr uint32_t kQubits = 56;  // The state's size in bytes still fits 64 bits.
constexpr uint32_t kSourceQubits = 1U << 16;
constexpr uint32_t kBits = 1U << 20;
constexpr uint32_t kTargets = 2;
constexpr uint32_t kSelectors = 10;
constexpr uint64_t kOps = uint64_t{1} << 25;
constexpr uint32_t kBlockDepth = 256;
constexpr uint32_t kLoopTrips = 1U << 24;
constexpr uint32_t kExpressionTokens = 1U << 17;
constexpr uint64_t kLineBytes = uint64_t{1} << 25;
constexpr uint64_t kStepsPerShot = uint64_t{1} << 32;  // Ops that one shot runs, each trip of a loop counted.
constexpr uint64_t kShots = uint64_t{1} << 30;
constexpr uint32_t kLikelyOutcomes = 1024;

}  // namespace ketseal::limits
