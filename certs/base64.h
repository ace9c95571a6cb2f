#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ketseal {

// The standard alphabet, with padding. Both functions take at most 1 GiB.
std::string to_base64(std::string_view bytes);
// Takes the standard and the URL-safe alphabet, with padding or without. Nothing, for any other text.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace ketseal
