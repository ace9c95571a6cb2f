#pragma once

#include "cli/options.h"
#include "oplog/shots/format.h"

namespace ketseal::cli {

// Into a shots::Format, or an optional one.
Setter format_into(auto& format) {
  return [&format](const std::string& name) {
    const std::optional<shots::Format> named = shots::format_named(name);
    if (!named) expected(shots::kFormatNames, name);
    format = *named;
  };
}

}  // namespace ketseal::cli
