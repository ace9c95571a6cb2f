#pragma once

#include <string>

namespace ketseal {

// Two digits, rounded up, so that the text is a bound too.
std::string format_bound(double bound);

}  // namespace ketseal
