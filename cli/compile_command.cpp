#include "api/bounds.h"
#include "api/outputs.h"
#include "api/program.h"
#include "cli/commands.h"
#include "cli/engine_options.h"
#include "cli/reports.h"

namespace ketseal::cli {
namespace {

class CompileCommand : public Command {
 public:
  Usage usage() override {
    return {
        "compile",
        "Compile a circuit to an op-log",
        {{"Options",
          {{"FILE", "", "An OpenQASM 2 or 3 file", text_into(file_), Option::required},
           {"-o,--output", "FILE", "Where to write the op-log", text_into(oplog_), Option::required},
           force_option(overwrite_)}},
         compiler_options(options_)},
        {"compile circuit.qasm -o circuit.oplog", "compile ansatz.qasm --param theta=0.3 -o ansatz.oplog"}};
  }

  void run(Output& output) override {
    const Program program = load_program(file_, options_, terminal_monitor());
    const std::string digest = save_oplog(program, oplog_, overwrite_);
    if (same_file(oplog_, "/dev/stdout")) return;
    if (output.json) {
      Json json(output);
      json.object().key("oplog").string(oplog_).key("oplog_digest").string(digest);
      write_members(json, program.log, program.error_bound);
      json.end();
      return;
    }
    output.field("op-log", oplog_ + ": " + describe(program.log));
    output.field("op-log digest", digest);
    output.field("error bound", format_bound(program.error_bound.total));
  }

 private:
  std::string file_;
  std::string oplog_;
  CompileOptions options_;
  Overwrite overwrite_ = Overwrite::never;
};

}  // namespace

std::unique_ptr<Command> compile_command() {
  return std::make_unique<CompileCommand>();
}

}  // namespace ketseal::cli
