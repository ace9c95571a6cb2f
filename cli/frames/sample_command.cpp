#include "cli/frames/commands.h"

namespace ketseal::cli {

std::unique_ptr<Command> sample_command() {
  return nullptr;
}

std::unique_ptr<Command> detect_command() {
  return nullptr;
}

}  // namespace ketseal::cli
