#include "cli/commands.h"

namespace ketseal::cli {

std::unique_ptr<Command> plan_command() {
  return nullptr;
}

}  // namespace ketseal::cli
