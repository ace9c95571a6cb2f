#pragma once

#include <memory>

#include "api/audit_engine.h"
#include "api/run.h"
#include "api/source_check.h"
#include "api/verify.h"
#include "cli/command_line.h"

namespace ketseal::cli {

std::unique_ptr<Command> run_command(SpreadOpener spread = {});
std::unique_ptr<Command> compile_command();
std::unique_ptr<Command> plan_command();
std::unique_ptr<Command> keygen_command();
std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> show_command();

// A program that links no compiler passes null, and its command has no --source.
std::unique_ptr<Command> verify_command(decltype(&check_source) source_checker,
                                        verifier::SpreadReplay spread = {});
// One that links no engine passes null, and its command has no --device.
std::unique_ptr<Command> audit_command(decltype(&open_engine) engine_opener);

}  // namespace ketseal::cli
