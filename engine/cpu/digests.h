#pragma once

#include <vector>

#include "certs/sha256.h"
#include "engine/cpu/program.h"

namespace ketseal::cpu {

// Whether the instruction set hashes several leaves at once, and the state has that many.
bool hashes_in_lanes(const Machine& machine);
std::vector<Digest> digests_in_lanes(const Machine& machine, const std::byte* state);

}  // namespace ketseal::cpu
