#include "certs/base64.h"

#include <openssl/evp.h>

#include <algorithm>

#include "support/openssl.h"

namespace ketseal {

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  OPENSSL(EVP_EncodeBlock)
  (reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
   static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  if (text.size() % 4 == 1 || text.find('=') != std::string_view::npos) return std::nullopt;
  std::string standard(text);
  std::replace(standard.begin(), standard.end(), '-', '+');
  std::replace(standard.begin(), standard.end(), '_', '/');
  standard.resize((text.size() + 3) / 4 * 4, '=');

  std::string bytes(standard.size() / 4 * 3, '\0');
  const int written = OPENSSL(EVP_DecodeBlock)(reinterpret_cast<unsigned char*>(bytes.data()),
                                               reinterpret_cast<const unsigned char*>(standard.data()),
                                               static_cast<int>(standard.size()));
  if (written != static_cast<int>(bytes.size())) return std::nullopt;
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

}  // namespace ketseal
