#pragma once

#include <filesystem>
#include <string>

namespace ketseal {

struct KeyFiles {
  std::filesystem::path private_key;
  std::filesystem::path public_key;
  std::string fingerprint;
};

// Writes a new key pair to BASE.key and BASE.pub. Never overwrites.
KeyFiles keygen(const std::filesystem::path& base);

}  // namespace ketseal
