#include "certs/provenance.h"

namespace ketseal {

std::string digest_of(const std::function<void(const Sink&)>& write) {
  Sha256 hash;
  write([&](std::string_view bytes) { hash.add(bytes); });
  return to_hex(hash.finish());
}

}  // namespace ketseal
