#include "certs/sha256.h"

// The EVP interface takes a millisecond to start, which is much of a small run. These calls take none, and
// reach the same assembly code.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <bit>

namespace ketseal {

struct Sha256::Context : SHA256_CTX {};

Sha256::Sha256() : context_(std::make_unique<Context>()) {
  SHA256_Init(context_.get());
}

Sha256::Sha256(const Sha256& other) : context_(std::make_unique<Context>(*other.context_)) {}

Sha256::~Sha256() = default;

Sha256& Sha256::add(std::span<const std::byte> bytes) {
  SHA256_Update(context_.get(), bytes.data(), bytes.size());
  return *this;
}

Sha256& Sha256::add(std::string_view text) {
  return add(std::as_bytes(std::span(text)));
}

Digest Sha256::finish() {
  Digest digest;
  SHA256_Final(digest.data(), context_.get());
  return digest;
}

std::string to_hex(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const uint8_t byte : digest) {
    hex += kDigits[byte >> 4];
    hex += kDigits[byte & 15];
  }
  return hex;
}

Digest leaf_digest(std::span<const std::byte> leaf) {
  constexpr std::array kLeafMark = {std::byte{0}};
  return Sha256().add(kLeafMark).add(leaf).finish();
}

Digest tree_root(std::span<const Digest> leaves) {
  if (leaves.size() == 1) return leaves.front();
  constexpr std::array kNodeMark = {std::byte{1}};
  const size_t split = std::bit_floor(leaves.size() - 1);
  const std::array children = {tree_root(leaves.first(split)), tree_root(leaves.subspan(split))};
  return Sha256().add(kNodeMark).add(std::as_bytes(std::span(children))).finish();
}

}  // namespace ketseal
