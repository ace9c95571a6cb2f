#pragma once

#include <cstdint>
#include <vector>

#include "engine/frames/sampler.h"

namespace ketseal::frames {

// The row that a shot's flips are counted from, 64 bits to a word: the reference sample if the job's request
// needs it, and otherwise zeros.
std::vector<uint64_t> reference_row(const Job& job, const Shape& shape);

}  // namespace ketseal::frames
