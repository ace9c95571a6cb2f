#include <array>

#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace ketseal::cli;
  const Usage usage{
      .name = "ketseal-verify",
      .summary = "Verifies Ketseal's certificates, with none of the code that made their results.",
      .examples = {"verify result.cert.json --pub lab.pub"}};
  const std::array commands = {verify_command(nullptr)};
  return run_program(usage, commands, {argv, static_cast<size_t>(argc)});
}
