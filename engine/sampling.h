#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/device.h"

// What follows from the weights of a finished state, or of the leaves that one rank holds.
namespace ketseal {

struct WeighedState {
  // As State::read_leaf.
  using LeafSource = std::function<std::span<const std::byte>(uint64_t, std::vector<std::byte>&)>;

  const Header& header;
  LeafSource read_leaf;
  std::vector<Wide> running;  // The weight before each leaf, and then the total.

  const Wide& total() const { return running.back(); }
};

WeighedState weigh(const Header& header, WeighedState::LeafSource read_leaf,
                   std::span<const Wide> leaf_weights);

// The running weight that a shot's readout draws.
Wide readout_threshold(uint64_t seed, uint32_t shot, const Wide& total);

// For each k below `count`, the first index whose running weight exceeds threshold_of(k).
std::vector<uint64_t> indices_at(const WeighedState& weighed, size_t count,
                                 const std::function<Wide(size_t)>& threshold_of, unsigned threads);

// As Readings::heaviest.
std::vector<Marginal> heaviest(const WeighedState& weighed, uint64_t measured, uint32_t count,
                               unsigned threads);

}  // namespace ketseal
