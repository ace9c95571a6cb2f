#include "api/keygen.h"

#include "api/outputs.h"
#include "certs/keys.h"

namespace ketseal {

KeyFiles keygen(const std::filesystem::path& base, std::string_view passphrase) {
  const PrivateKey key = generate_key();
  KeyFiles files{with_suffix(base, ".key"), with_suffix(base, ".pub"), fingerprint(key.public_key)};
  save_keys(key, files.private_key, files.public_key, passphrase);
  return files;
}

}  // namespace ketseal
