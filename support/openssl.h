#pragma once

#include <dlfcn.h>
#include <openssl/opensslv.h>

#include <string>

#include "support/error.h"

// Loading OpenSSL takes longer than a small job does, and most jobs touch no key. So the system's library is
// opened at the first call: OPENSSL(EVP_sha512)() calls EVP_sha512().
#define OPENSSL(function) reinterpret_cast<decltype(&(function))>(ketseal::openssl_function(#function))

namespace ketseal {

inline void* openssl_function(const char* name) {
  static void* const library = [] {
    const std::string file = "libcrypto.so." + std::to_string(OPENSSL_SHLIB_VERSION);
    void* const opened = dlopen(file.c_str(), RTLD_NOW);
    if (opened == nullptr) throw Error(ErrorKind::device, std::string("cannot load OpenSSL: ") + dlerror());
    return opened;
  }();
  return dlsym(library, name);
}

}  // namespace ketseal
