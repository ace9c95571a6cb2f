#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "certs/keys.h"

// A certificate file: a DSSE envelope around an in-toto Statement.
namespace ketseal {

constexpr uint64_t kCertificateBytes = uint64_t{1} << 30;
constexpr size_t kSignatures = 16;
constexpr std::string_view kCertificateEnding = ".cert.json";

// The bytes of the certificate. Throws a limit error if a verifier would refuse it for its size.
std::string seal(std::string_view statement, const PrivateKey& key);

struct Envelope {
  std::string statement;                // Not to be believed until find_signer() names a key.
  std::vector<std::string> signatures;  // Raw bytes.
  std::vector<std::string> key_ids;     // Hints that anyone can write, each cut to 80 bytes.
};

// Throws an input error, with its position in the file `name`, unless the text is such an envelope.
Envelope parse_envelope(std::string_view text, const std::string& name);
Envelope load_envelope(const std::filesystem::path& path);

// The SHA-256 of the statement, in hex: a certificate's identity, which survives reformatting and renaming.
std::string statement_digest(const Envelope& envelope);

// The first of the keys that signed the envelope. Key ids in the file play no part.
std::optional<PublicKey> find_signer(const Envelope& envelope, std::span<const PublicKey> keys);

}  // namespace ketseal
