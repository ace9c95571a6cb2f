#pragma once

#include <string_view>
#include <vector>

namespace ketseal {

// Empty parts stay, for their readers to refuse.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

}  // namespace ketseal
