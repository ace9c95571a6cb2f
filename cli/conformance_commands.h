#pragma once

#include <memory>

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

}  // namespace ketseal::cli
