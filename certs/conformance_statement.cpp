#include "certs/conformance_statement.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "support/json.h"

namespace ketseal {

std::optional<std::string> first_mismatch(const ConformanceStatement& statement, const Implementation& used) {
  // Where one difference brings others with it, the cause comes first.
  constexpr std::array<std::pair<std::string_view, std::string Implementation::*>, 7> kFields = {{
      {"back end", &Implementation::backend},
      {"implementation id", &Implementation::implementation_id},
      {"build id", &Implementation::build_id},
      {"device", &Implementation::device},
      {"device type", &Implementation::device_type},
      {"driver", &Implementation::driver},
      {"variant", &Implementation::variant},
  }};
  const Implementation& certified = statement.probed.implementation;
  for (const auto& [name, field] : kFields) {
    if (certified.*field == used.*field) continue;
    return fmt::format("its {} is {}, not {}", name, quote_briefly(certified.*field),
                       quote_briefly(used.*field));
  }
  return std::nullopt;
}

}  // namespace ketseal
