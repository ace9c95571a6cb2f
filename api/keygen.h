#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ketseal {

struct KeyFiles {
  std::filesystem::path private_key;
  std::filesystem::path public_key;
  std::string fingerprint;
};

// Writes a new key pair to BASE.key and BASE.pub. Never overwrites. A passphrase that is not empty
// encrypts the private key.
KeyFiles keygen(const std::filesystem::path& base, std::string_view passphrase = {});

}  // namespace ketseal
