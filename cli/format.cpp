// With these two compiled in, the program loads neither libfmt nor the shared C++ library that it needs. That
// is a quarter of a small run's time.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace ketseal::cli {

[[gnu::used]] std::string (*const kFormat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const kPrint)(std::FILE*, fmt::string_view, fmt::format_args) = fmt::vprint;

}  // namespace ketseal::cli
