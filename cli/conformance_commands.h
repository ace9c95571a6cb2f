#pragma once

#include <memory>
#include <vector>

#include "cli/command_line.h"

namespace ketseal::conformance {
struct Difference;
}

namespace ketseal::cli {

std::unique_ptr<Command> certify_command();
std::unique_ptr<Command> conform_command();
std::unique_ptr<Command> diff_command();

// Adds members to the open object.
void write_members(Json& json, const conformance::Difference& difference);

inline void add_conformance_commands(std::vector<std::unique_ptr<Command>>& commands) {
  commands.push_back(certify_command());
  commands.push_back(conform_command());
  commands.push_back(diff_command());
}

}  // namespace ketseal::cli
