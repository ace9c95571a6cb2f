#pragma once

#include <fmt/core.h>

#include <utility>

#include "support/error.h"

namespace ketseal::verifier {

// A claim is false.
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::check, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace ketseal::verifier
