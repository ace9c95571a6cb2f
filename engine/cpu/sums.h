#pragma once

#include <span>
#include <vector>

#include "engine/cpu/program.h"
#include "support/wide.h"

namespace ketseal::cpu {

// As State::term_sums and State::leaf_weights. Amplitudes are 0 unless their index lies within `live`.
std::vector<Wide> term_sums(const Machine& machine, const std::byte* state, uint64_t live, uint64_t flips,
                            std::span<const uint64_t> signs);
std::vector<Wide> leaf_weights(const Machine& machine, const std::byte* state);

}  // namespace ketseal::cpu
