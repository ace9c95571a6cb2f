#pragma once

#include <cstdint>

namespace ketseal {

// From the system. It is below 2^53, so that every reader of JSON keeps it whole.
uint64_t fresh_seed();

}  // namespace ketseal
