#include "certs/keys.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <cerrno>
#include <memory>

#include "certs/base64.h"
#include "certs/sha256.h"
#include "support/error.h"
#include "support/files.h"
#include "support/openssl.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

struct Free {
  void operator()(EVP_PKEY* key) const { OPENSSL(EVP_PKEY_free)(key); }
  void operator()(EVP_MD_CTX* context) const { OPENSSL(EVP_MD_CTX_free)(context); }
  void operator()(BIO* buffer) const { OPENSSL(BIO_free)(buffer); }
  void operator()(PKCS8_PRIV_KEY_INFO* plain) const { OPENSSL(PKCS8_PRIV_KEY_INFO_free)(plain); }
  void operator()(X509_SIG* encrypted) const { OPENSSL(X509_SIG_free)(encrypted); }
};
using Key = std::unique_ptr<EVP_PKEY, Free>;
using Context = std::unique_ptr<EVP_MD_CTX, Free>;
using Buffer = std::unique_ptr<BIO, Free>;

// OpenSSL's own reasons seldom tell a failed allocation from a bad key.
void blame_memory(bool failed) {
  if (failed && errno == ENOMEM) throw std::bad_alloc();
}

// For calls that fail only if OpenSSL lacks memory, randomness or Ed25519.
void require(bool succeeded) {
  blame_memory(!succeeded);
  if (!succeeded) throw Error(ErrorKind::device, "OpenSSL failed to work with an Ed25519 key");
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Key to_openssl(const PrivateKey& key) {
  return Key(
      OPENSSL(EVP_PKEY_new_raw_private_key)(EVP_PKEY_ED25519, nullptr, key.seed.data(), key.seed.size()));
}

PublicKey public_part(const Key& key) {
  PublicKey result;
  size_t size = result.bytes.size();
  require(key && OPENSSL(EVP_PKEY_get_raw_public_key)(key.get(), result.bytes.data(), &size) == 1);
  return result;
}

PrivateKey private_part(const Key& key) {
  PrivateKey result = {.public_key = public_part(key)};
  size_t size = result.seed.size();
  require(OPENSSL(EVP_PKEY_get_raw_private_key)(key.get(), result.seed.data(), &size) == 1);
  return result;
}

// Text that is wiped when it goes.
struct Secret {
  std::string text;
  ~Secret() { OPENSSL_cleanse(text.data(), text.size()); }
};

// OpenSSL's callback. It gives no passphrase, and notes that one is wanted, until `text` is set.
struct PassphraseSlot {
  const std::string* text = nullptr;
  bool wanted = false;

  static int fill(char* buffer, int size, int /*writing*/, void* self) {
    auto& slot = *static_cast<PassphraseSlot*>(self);
    slot.wanted = true;
    return slot.text == nullptr ? -1 : static_cast<int>(slot.text->copy(buffer, static_cast<size_t>(size)));
  }
};

Key load(const fs::path& path, decltype(PEM_read_bio_PUBKEY) read_pem, std::string_view what,
         const Passphrase& passphrase) {
  constexpr uint64_t kKeyFileBytes = 1U << 20;
  const Secret file{read_file(path, kKeyFileBytes)};
  const std::string_view text = without_bom(file.text);
  PassphraseSlot slot;
  const auto read = [&] {
    errno = 0;
    const Buffer buffer(OPENSSL(BIO_new_mem_buf)(text.data(), static_cast<int>(text.size())));
    Key key(buffer ? read_pem(buffer.get(), nullptr, PassphraseSlot::fill, &slot) : nullptr);
    blame_memory(!key || OPENSSL(EVP_PKEY_get_id)(key.get()) != EVP_PKEY_ED25519);
    return key;
  };
  Key key = read();
  if (!key && slot.wanted && passphrase) {
    const Secret secret{passphrase()};
    slot.text = &secret.text;
    key = read();
    if (!key) throw Error(ErrorKind::input, fmt::format("the passphrase does not open {}", path.string()));
  }
  if (key && OPENSSL(EVP_PKEY_get_id)(key.get()) == EVP_PKEY_ED25519) return key;
  throw Error(ErrorKind::input, fmt::format("{} does not hold {}", path.string(), what));
}

bool write_private_pem(const Buffer& pem, const Key& key, std::string_view passphrase) {
  const std::unique_ptr<PKCS8_PRIV_KEY_INFO, Free> plain(OPENSSL(EVP_PKEY2PKCS8)(key.get()));
  if (!plain) return false;
  if (passphrase.empty()) return OPENSSL(PEM_write_bio_PKCS8_PRIV_KEY_INFO)(pem.get(), plain.get()) == 1;
  // OpenSSL's own 2,048 rounds of PBKDF2 would make guessing cheap.
  constexpr int kRounds = 600'000, kSaltBytes = 16;
  const std::unique_ptr<X509_SIG, Free> encrypted(
      OPENSSL(PKCS8_encrypt)(-1, OPENSSL(EVP_aes_256_cbc)(), passphrase.data(),
                             static_cast<int>(passphrase.size()), nullptr, kSaltBytes, kRounds, plain.get()));
  return encrypted && OPENSSL(PEM_write_bio_PKCS8)(pem.get(), encrypted.get()) == 1;
}

void drain(const Buffer& buffer, const Sink& sink) {
  char* bytes = nullptr;
  const auto size =
      static_cast<size_t>(OPENSSL(BIO_ctrl)(buffer.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&bytes)));
  sink({bytes, size});
}

}  // namespace

PrivateKey::~PrivateKey() {
  OPENSSL_cleanse(seed.data(), seed.size());
}

PrivateKey generate_key() {
  return private_part(Key(OPENSSL(EVP_PKEY_Q_keygen)(nullptr, nullptr, "ED25519")));
}

void save_keys(const PrivateKey& key, const fs::path& private_path, const fs::path& public_path,
               std::string_view passphrase) {
  if (passphrase.size() >= PEM_BUFSIZE) {
    throw Error(ErrorKind::limit, fmt::format("a passphrase is limited to {} bytes", PEM_BUFSIZE - 1));
  }
  const Key pair = to_openssl(key);
  const Buffer private_pem(OPENSSL(BIO_new)(OPENSSL(BIO_s_secmem)())),
      public_pem(OPENSSL(BIO_new)(OPENSSL(BIO_s_mem)()));
  require(pair && private_pem && public_pem && write_private_pem(private_pem, pair, passphrase) &&
          OPENSSL(PEM_write_bio_PUBKEY)(public_pem.get(), pair.get()) == 1);
  write_files({{private_path, [&](const Sink& sink) { drain(private_pem, sink); }, true},
               {public_path, [&](const Sink& sink) { drain(public_pem, sink); }}},
              Overwrite::never);
}

PrivateKey load_private_key(const fs::path& path, const Passphrase& passphrase) {
  const Passphrase refuse = [&]() -> std::string {
    throw Error(ErrorKind::input, fmt::format("{} needs a passphrase", path.string()));
  };
  return private_part(load(path, OPENSSL(PEM_read_bio_PrivateKey),
                           "an Ed25519 private key in PEM form, such as a .key file from keygen",
                           passphrase ? passphrase : refuse));
}

PublicKey load_public_key(const fs::path& path) {
  return public_part(load(path, OPENSSL(PEM_read_bio_PUBKEY),
                          "an Ed25519 public key in PEM form, such as a .pub file from keygen", {}));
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
  const Context context(OPENSSL(EVP_MD_CTX_new)());
  std::array<unsigned char, 64> signature{};
  size_t size = signature.size();
  require(pair && context &&
          OPENSSL(EVP_DigestSignInit)(context.get(), nullptr, nullptr, nullptr, pair.get()) == 1 &&
          OPENSSL(EVP_DigestSign)(context.get(), signature.data(), &size, bytes_of(message),
                                  message.size()) == 1);
  return {signature.begin(), signature.end()};
}

bool signature_holds(const PublicKey& key, std::string_view message, std::string_view signature) {
  const Key public_key(
      OPENSSL(EVP_PKEY_new_raw_public_key)(EVP_PKEY_ED25519, nullptr, key.bytes.data(), key.bytes.size()));
  const Context context(OPENSSL(EVP_MD_CTX_new)());
  require(public_key && context &&
          OPENSSL(EVP_DigestVerifyInit)(context.get(), nullptr, nullptr, nullptr, public_key.get()) == 1);
  errno = 0;
  const bool holds = OPENSSL(EVP_DigestVerify)(context.get(), bytes_of(signature), signature.size(),
                                               bytes_of(message), message.size()) == 1;
  blame_memory(!holds);
  return holds;
}

}  // namespace ketseal
