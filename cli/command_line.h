#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/output.h"
#include "support/error.h"

namespace ketseal::cli {

struct Usage {
  std::string name;
  std::string summary;
  std::vector<OptionGroup> groups;
  std::vector<std::string> examples;  // Each follows the program's name.
};

class Command {
 public:
  virtual ~Command() = default;

  // Its options write to this command, and run() then reads them.
  virtual Usage usage() = 0;
  virtual void run(Output& output) = 0;
  // Adds to the JSON of a failure.
  virtual void describe_failure(Json& /*json*/) const {}
};

// The exception that is being handled, as an Error.
Error current_error();

// For where no exception can be thrown.
[[noreturn]] void exit_out_of_memory();

// Runs the command that the arguments name, reports any failure, and returns the exit status.
int run_program(const Usage& program, std::span<const std::unique_ptr<Command>> commands,
                std::span<char*> arguments);

}  // namespace ketseal::cli
