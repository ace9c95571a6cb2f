#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/vulkan/sharded.h"

// What the device computes from a whole state, so that the state need not travel. State says what each means.
namespace ketseal::vulkan {

std::vector<Wide> reduce_terms(const Sharded& state, uint64_t flips, std::span<const uint64_t> signs);
std::vector<Wide> reduce_leaf_weights(const Sharded& state);
// A shard must hold at least one leaf of the full size.
std::vector<Digest> reduce_leaf_digests(const Sharded& state);

}  // namespace ketseal::vulkan
