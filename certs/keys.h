#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/passphrase.h"

// Ed25519 keys, stored as the PEM files that OpenSSL writes.
namespace ketseal {

struct PublicKey {
  std::array<uint8_t, 32> bytes{};
  friend bool operator==(const PublicKey&, const PublicKey&) = default;
};

struct PrivateKey {
  std::array<uint8_t, 32> seed{};
  PublicKey public_key;
  ~PrivateKey();  // Wipes the seed.
};

PrivateKey generate_key();
// Writes the private key with mode 0600, and the public key. Writes neither if one of them exists.
// A passphrase that is not empty encrypts the private key.
void save_keys(const PrivateKey& key, const std::filesystem::path& private_path,
               const std::filesystem::path& public_path, std::string_view passphrase = {});
// Throw a file error, or an input error that says what the file should hold.
PrivateKey load_private_key(const std::filesystem::path& path, const Passphrase& passphrase = {});
PublicKey load_public_key(const std::filesystem::path& path);

// As OpenSSH gives it: "SHA256:" and 43 characters.
std::string fingerprint(const PublicKey& key);

std::string sign(const PrivateKey& key, std::string_view message);
bool signature_holds(const PublicKey& key, std::string_view message, std::string_view signature);

}  // namespace ketseal
