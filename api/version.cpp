#include "api/version.h"

namespace ketseal {

std::string_view version() {
  return KETSEAL_VERSION;
}

}  // namespace ketseal
