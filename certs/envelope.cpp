#include "certs/envelope.h"

#include <fmt/core.h>

#include "certs/base64.h"
#include "certs/sha256.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

namespace ketseal {
namespace {

constexpr std::string_view kPayloadType = "application/vnd.in-toto+json";

// DSSE's pre-authentication encoding: the bytes that are signed.
std::string signed_bytes(std::string_view statement) {
  return fmt::format("DSSEv1 {} {} {} {}", kPayloadType.size(), kPayloadType, statement.size(), statement);
}

std::string decoded(JsonValue value) {
  std::optional<std::string> bytes = from_base64(value.string());
  if (!bytes) value.expected("base64");
  return std::move(*bytes);
}

}  // namespace

std::string seal(std::string_view statement, const PrivateKey& key) {
  constexpr uint64_t kRoomForSignatures = 1U << 16;
  if (statement.size() / 3 * 4 + kRoomForSignatures > kCertificateBytes) {
    throw Error(ErrorKind::limit, fmt::format("the certificate would be larger than the limit of {}",
                                              format_bytes(kCertificateBytes)));
  }
  constexpr std::string_view kLayout = R"({{
  "payloadType": "{}",
  "payload": "{}",
  "signatures": [{{"keyid": "{}", "sig": "{}"}}]
}}
)";
  return fmt::format(kLayout, kPayloadType, to_base64(statement), fingerprint(key.public_key),
                     to_base64(sign(key, signed_bytes(statement))));
}

Envelope parse_envelope(std::string_view text, const std::string& name) {
  JsonDocument document(name);
  // DSSE has readers ignore the fields that they do not know. Those are not signed.
  const JsonValue root = document.parse(without_bom(text));
  if (root["payloadType"].string() != kPayloadType) root["payloadType"].expected(json_quote(kPayloadType));
  const JsonValue signatures = root["signatures"];
  if (signatures.items().size() > kSignatures) {
    throw Error(ErrorKind::limit, signatures.position(),
                fmt::format("more signatures than the limit of {}", kSignatures));
  }
  Envelope envelope = {decoded(root["payload"])};
  for (const JsonValue signature : signatures.items()) {
    envelope.signatures.push_back(decoded(signature["sig"]));
    const std::optional<JsonValue> id = signature.find("keyid");
    if (id && id->is_string()) envelope.key_ids.emplace_back(id->string().substr(0, 80));
  }
  return envelope;
}

Envelope load_envelope(const std::filesystem::path& path) {
  return parse_envelope(read_file(path, kCertificateBytes), path.string());
}

std::string statement_digest(const Envelope& envelope) {
  return to_hex(Sha256().add(envelope.statement).finish());
}

std::optional<PublicKey> find_signer(const Envelope& envelope, std::span<const PublicKey> keys) {
  const std::string message = signed_bytes(envelope.statement);
  for (const PublicKey& key : keys) {
    for (const std::string& signature : envelope.signatures) {
      if (signature_holds(key, message, signature)) return key;
    }
  }
  return std::nullopt;
}

}  // namespace ketseal
