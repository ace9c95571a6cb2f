#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "support/error.h"

namespace ketseal::verifier {

// A claim is false.
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::check, fmt::format(format, std::forward<Values>(values)...));
}

inline void require_kind(std::string_view needed, std::string_view found) {
  if (needed != found)
    fail("the certificate is about a {} op-log, but its subject is a {} one", needed, found);
}

}  // namespace ketseal::verifier
