#include "cli/temper/commands.h"

namespace ketseal::cli {

std::unique_ptr<Command> temper_command() {
  return nullptr;
}

}  // namespace ketseal::cli
