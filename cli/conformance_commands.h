#pragma once

#include <memory>
#include <vector>

#include "cli/command_line.h"

namespace ketseal::cli {

inline void add_conformance_commands(std::vector<std::unique_ptr<Command>>& /*commands*/) {}

}  // namespace ketseal::cli
