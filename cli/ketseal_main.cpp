
#include <array>

#include "cli/commands.h"
#include "cli/conformance_commands.h"
#include "cli/frames/commands.h"
#include "cli/temper/commands.h"

int main(int argc, char** argv) {
  using namespace ketseal::cli;
  const Usage usage{
      .name = "ketseal",
      .summary = "Simulates quantum circuits in exact integers, signs each run, and verifies it by replay.",
      .examples = {"run circuit.qasm --shots 1000", "keygen lab",
                   "run circuit.qasm --key lab.key --out result", "verify result.cert.json --pub lab.pub",
                   "run --help"}};
  const std::array commands = {run_command(),
                               sample_command(),
                               detect_command(),
                               temper_command(),
                               plan_command(),
                               compile_command(),
                               keygen_command(),
                               verify_command(ketseal::check_source),
                               audit_command(ketseal::open_engine),
                               show_command(),
                               certify_command(),
                               conform_command(),
                               diff_command(),
                               devices_command()};
  return run_program(usage, commands, {argv, static_cast<size_t>(argc)});
}
