#pragma once

#include <dlfcn.h>
#include <openssl/opensslv.h>

#include <cerrno>
#include <new>
#include <string>

#include "support/error.h"

// Loading OpenSSL takes longer than a small job does, and most jobs touch no key. So the system's library is
// opened at the first call: OPENSSL(EVP_sha512)() calls EVP_sha512().
#define OPENSSL(function) reinterpret_cast<decltype(&(function))>(ketseal::openssl_function(#function))

namespace ketseal {

// A program may set this, to be called with the library before any other use of it.
inline void (*on_opening_openssl)(void* library) = nullptr;

inline void* openssl_function(const char* name) {
  static void* const library = [] {
    const std::string file = "libcrypto.so." + std::to_string(OPENSSL_SHLIB_VERSION);
    errno = 0;
    void* const opened = dlopen(file.c_str(), RTLD_NOW);
    if (opened == nullptr && errno == ENOMEM) throw std::bad_alloc();
    if (opened == nullptr) throw Error(ErrorKind::device, std::string("cannot load OpenSSL: ") + dlerror());
    if (on_opening_openssl != nullptr) on_opening_openssl(opened);
    return opened;
  }();
  return dlsym(library, name);
}

}  // namespace ketseal
