#include "cli/options.h"

#include <fmt/core.h>

#include <charconv>

#include "support/error.h"
#include "support/json.h"

namespace ketseal::cli {

void expected(std::string_view what, std::string_view found) {
  throw Error(ErrorKind::usage, fmt::format("found {}, expected {}", quote_briefly(found), what));
}

uint64_t parse_integer(std::string_view text, uint64_t lowest, uint64_t highest) {
  uint64_t value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  if (failure != std::errc() || end != text.end() || value < lowest || value > highest) {
    expected(fmt::format("a whole number from {} to {}", lowest, highest), text);
  }
  return value;
}

Option threads_option(unsigned& threads) {
  constexpr unsigned kThreads = 1024;
  return {"--threads", "N", "Use N threads (default: one for each processor)",
          integer_into(threads, 1, kThreads)};
}

}  // namespace ketseal::cli
