#include <array>

#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace ketseal::cli;
  const Usage usage{
      .name = "ketseal-verify",
      .summary = "Verifies Ketseal's certificates, with none of the code that made their results.",
      .examples = {"verify result.cert.json --pub lab.pub", "audit archive --pub lab.pub --html audit.html",
                   "show result.cert.json"}};
  const std::array commands = {verify_command(nullptr), audit_command(nullptr), show_command()};
  return run_program(usage, commands, {argv, static_cast<size_t>(argc)});
}
