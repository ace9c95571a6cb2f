#pragma once

#include <cstdint>
#include <vector>

#include "certs/sha256.h"

// The RFC 6962 tree over the blocks of a batch. A certificate holds its root and its parts: the nodes of the
// lowest level that has at most kMostParts. So each part can be replayed and checked on its own.
namespace ketseal {

constexpr uint64_t kMostParts = 1024;

// A power of two. Only the last part can have fewer.
uint64_t blocks_per_part(uint64_t blocks);
uint64_t count_parts(uint64_t blocks);

// The root over leaves that come one by one. It keeps a digest for each level.
class RunningRoot {
 public:
  void add(const Digest& leaf);
  uint64_t leaves() const { return leaves_; }
  Digest root() const;  // Of one leaf or more.

 private:
  uint64_t leaves_ = 0;
  std::vector<Digest> peaks_;  // The roots of the full subtrees, largest first.
};

class BlockTree {
 public:
  explicit BlockTree(uint64_t blocks) : blocks_(blocks), part_size_(blocks_per_part(blocks)) {}

  // Takes each block's leaf_digest(), in order.
  void add(const Digest& leaf);
  // Throws a usage error unless every block has come.
  const std::vector<Digest>& parts() const;
  Digest root() const { return tree_root(parts()); }

 private:
  uint64_t blocks_;
  uint64_t part_size_;
  uint64_t added_ = 0;
  RunningRoot open_;
  std::vector<Digest> parts_;
};

}  // namespace ketseal
