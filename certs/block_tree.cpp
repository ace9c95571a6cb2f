#include "certs/block_tree.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <utility>

#include "support/error.h"

namespace ketseal {
namespace {

uint64_t divide_up(uint64_t count, uint64_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

Digest join(const Digest& left, const Digest& right) {
  return tree_root(std::array{left, right});
}

}  // namespace

uint64_t blocks_per_part(uint64_t blocks) {
  return std::bit_ceil(divide_up(blocks, kMostParts));
}

uint64_t count_parts(uint64_t blocks) {
  return divide_up(blocks, blocks_per_part(blocks));
}

void RunningRoot::add(const Digest& leaf) {
  Digest node = leaf;
  for (int carries = std::countr_one(leaves_++); carries > 0; --carries) {
    node = join(peaks_.back(), node);
    peaks_.pop_back();
  }
  peaks_.push_back(node);
}

Digest RunningRoot::root() const {
  Digest node = peaks_.back();
  for (auto peak = peaks_.rbegin() + 1; peak != peaks_.rend(); ++peak) node = join(*peak, node);
  return node;
}

void BlockTree::add(const Digest& leaf) {
  open_.add(leaf);
  if (++added_ == blocks_ || open_.leaves() == part_size_) parts_.push_back(std::exchange(open_, {}).root());
}

const std::vector<Digest>& BlockTree::parts() const {
  if (blocks_ == 0) throw Error(ErrorKind::usage, "a certificate needs at least one shot or sample");
  if (added_ != blocks_)
    throw Error(ErrorKind::usage, fmt::format("found {} blocks to hash, expected {}", added_, blocks_));
  return parts_;
}

}  // namespace ketseal
