#pragma once

#include <memory>

#include "cli/command_line.h"

namespace ketseal::cli {

std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> detect_command();

}  // namespace ketseal::cli
