#include <vector>

#include "cli/commands.h"
#include "cli/conformance_commands.h"

int main(int argc, char** argv) {
  using namespace ketseal::cli;
  const Usage usage{
      .name = "ketseal",
      .summary = "Simulates quantum circuits in exact integers, signs each run, and verifies it by replay.",
      .examples = {"run circuit.qasm --shots 1000", "keygen lab",
                   "run circuit.qasm --key lab.key --out result", "verify result.cert.json --pub lab.pub",
                   "run --help"}};
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(run_command());
  commands.push_back(compile_command());
  commands.push_back(keygen_command());
  commands.push_back(verify_command(ketseal::check_source));
  commands.push_back(audit_command(ketseal::open_engine));
  commands.push_back(show_command());
  add_conformance_commands(commands);
  commands.push_back(devices_command());
  return run_program(usage, commands, {argv, static_cast<size_t>(argc)});
}
