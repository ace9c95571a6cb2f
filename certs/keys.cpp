#include "certs/keys.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <memory>

#include "certs/base64.h"
#include "certs/sha256.h"
#include "support/error.h"
#include "support/files.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

struct Free {
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }
  void operator()(BIO* buffer) const { BIO_free(buffer); }
};
using Key = std::unique_ptr<EVP_PKEY, Free>;
using Context = std::unique_ptr<EVP_MD_CTX, Free>;
using Buffer = std::unique_ptr<BIO, Free>;

// For calls that fail only if OpenSSL lacks memory, randomness or Ed25519.
void require(bool succeeded) {
  if (!succeeded) throw Error(ErrorKind::device, "OpenSSL failed to work with an Ed25519 key");
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Key to_openssl(const PrivateKey& key) {
  return Key(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, key.seed.data(), key.seed.size()));
}

PublicKey public_part(const Key& key) {
  PublicKey result;
  size_t size = result.bytes.size();
  require(key && EVP_PKEY_get_raw_public_key(key.get(), result.bytes.data(), &size) == 1);
  return result;
}

PrivateKey private_part(const Key& key) {
  PrivateKey result = {.public_key = public_part(key)};
  size_t size = result.seed.size();
  require(EVP_PKEY_get_raw_private_key(key.get(), result.seed.data(), &size) == 1);
  return result;
}

Key load(const fs::path& path, decltype(PEM_read_bio_PUBKEY) read_pem, std::string_view what) {
  constexpr uint64_t kKeyFileBytes = 1U << 20;
  std::string file = read_file(path, kKeyFileBytes);
  const std::string_view text = without_bom(file);
  const Buffer buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  // Without this, OpenSSL would ask for a passphrase on the terminal.
  pem_password_cb* const no_passphrase = [](char*, int, int, void*) { return -1; };
  Key key(buffer ? read_pem(buffer.get(), nullptr, no_passphrase, nullptr) : nullptr);
  OPENSSL_cleanse(file.data(), file.size());
  if (key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519) return key;
  throw Error(ErrorKind::input, fmt::format("{} does not hold {}", path.string(), what));
}

void drain(const Buffer& buffer, const Sink& sink) {
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(buffer.get(), &bytes));
  sink({bytes, size});
}

}  // namespace

PrivateKey::~PrivateKey() {
  OPENSSL_cleanse(seed.data(), seed.size());
}

PrivateKey generate_key() {
  return private_part(Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519")));
}

void save_keys(const PrivateKey& key, const fs::path& private_path, const fs::path& public_path) {
  const Key pair = to_openssl(key);
  const Buffer private_pem(BIO_new(BIO_s_secmem())), public_pem(BIO_new(BIO_s_mem()));
  require(pair && private_pem && public_pem &&
          PEM_write_bio_PrivateKey(private_pem.get(), pair.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
              1 &&
          PEM_write_bio_PUBKEY(public_pem.get(), pair.get()) == 1);
  write_files({{private_path, [&](const Sink& sink) { drain(private_pem, sink); }, true},
               {public_path, [&](const Sink& sink) { drain(public_pem, sink); }}},
              Overwrite::never);
}

PrivateKey load_private_key(const fs::path& path) {
  return private_part(
      load(path, PEM_read_bio_PrivateKey,
           "an unencrypted Ed25519 private key in PEM form, such as a .key file from keygen"));
}

PublicKey load_public_key(const fs::path& path) {
  return public_part(
      load(path, PEM_read_bio_PUBKEY, "an Ed25519 public key in PEM form, such as a .pub file from keygen"));
}

std::string fingerprint(const PublicKey& key) {
  // SSH's wire form: the algorithm's name and then the key, each after its 32-bit length.
  using namespace std::string_view_literals;
  const Digest digest =
      Sha256().add("\0\0\0\x0bssh-ed25519\0\0\0\x20"sv).add(std::as_bytes(std::span(key.bytes))).finish();
  const std::string text = to_base64(std::string(digest.begin(), digest.end()));
  return "SHA256:" + text.substr(0, text.find('='));
}

std::string sign(const PrivateKey& key, std::string_view message) {
  const Key pair = to_openssl(key);
  const Context context(EVP_MD_CTX_new());
  std::array<unsigned char, 64> signature{};
  size_t size = signature.size();
  require(pair && context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, pair.get()) == 1 &&
          EVP_DigestSign(context.get(), signature.data(), &size, bytes_of(message), message.size()) == 1);
  return {signature.begin(), signature.end()};
}

bool signature_holds(const PublicKey& key, std::string_view message, std::string_view signature) {
  const Key public_key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.bytes.data(), key.bytes.size()));
  const Context context(EVP_MD_CTX_new());
  require(public_key && context &&
          EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, public_key.get()) == 1);
  return EVP_DigestVerify(context.get(), bytes_of(signature), signature.size(), bytes_of(message),
                          message.size()) == 1;
}

}  // namespace ketseal
