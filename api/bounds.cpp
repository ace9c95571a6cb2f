#include "api/bounds.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace ketseal {

std::string format_bound(double bound) {
  std::string nearest = fmt::format("{:.2g}", bound);
  double shown = 0;
  std::from_chars(nearest.data(), nearest.data() + nearest.size(), shown);
  if (shown >= bound) return nearest;
  const double last_digit = std::pow(10.0, std::floor(std::log10(bound)) - 1);
  return fmt::format("{:.2g}", shown > 0 ? shown + last_digit : HUGE_VAL);
}

}  // namespace ketseal
