#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ketseal {

using Digest = std::array<uint8_t, 32>;

class Sha256 {
 public:
  Sha256();
  Sha256(const Sha256& other);  // Goes on from the same bytes.
  Sha256& operator=(const Sha256&) = delete;
  ~Sha256();
  Sha256& add(std::span<const std::byte> bytes);
  Sha256& add(std::string_view text);
  Digest finish();

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

std::string to_hex(const Digest& digest);

// RFC 6962: the hash of one leaf, and the root over the hashes of one or more leaves.
Digest leaf_digest(std::span<const std::byte> leaf);
Digest tree_root(std::span<const Digest> leaves);

}  // namespace ketseal
