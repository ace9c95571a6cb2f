#pragma once

#include <memory>

#include "cli/command_line.h"

namespace ketseal::cli {

std::unique_ptr<Command> temper_command();

}  // namespace ketseal::cli
