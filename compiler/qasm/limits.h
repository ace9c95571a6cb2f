#pragma once

#include <cstdint>

// What a program may ask of the front end, beside oplog/limits.h. docs/openqasm.md lists these for users.
namespace ketseal::qasm {

constexpr uint64_t kMaxFileBytes = uint64_t{1} << 31;
constexpr uint64_t kMaxNumberCharacters = 400'000;  // Enough for a constant as wide as any register.
constexpr uint32_t kMaxIncludeDepth = 64;
constexpr uint32_t kMaxSyntaxDepth = 256;
constexpr uint32_t kMaxExpansionDepth = 512;
constexpr uint64_t kMaxInstructions = uint64_t{1} << 24;
constexpr uint64_t kMaxModifiedGates = uint64_t{1} << 21;  // Held under `inv` and `pow` at one time.
constexpr uint64_t kMaxSteps = 200'000'000;                // A step is about one node of the tree, visited.
constexpr uint64_t kMaxUnrolledWhileTrips = uint64_t{1} << 20;
constexpr uint32_t kMaxVariableBits = 1U << 26;

}  // namespace ketseal::qasm
