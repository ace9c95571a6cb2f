#include "api/bounds.h"
#include "api/frames/program.h"
#include "api/oplog_file.h"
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
    return {"compile",
            "Compile a circuit to an op-log",
            {{"Options",
              {{"FILE", "", "An OpenQASM 2 or 3 file, or a .stim", text_into(file_), Option::required},
               {"-o,--output", "FILE", "Where to write the op-log", text_into(oplog_), Option::required},
               force_option(overwrite_)}},
             compiler_options(options_)},
            {"compile circuit.qasm -o circuit.oplog", "compile ansatz.qasm --param theta=0.3 -o ansatz.oplog",
             "compile code.stim -o code.oplog"}};
  }

  void run(Output& output) override {
    if (has_ending(file_, ".stim")) return run_stim(output);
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
  void run_stim(Output& output) {
    if (options_.width != 0 || options_.tolerance != CompileOptions().tolerance || changes_ops(options_))
      tell("note", "the compiler's options have no effect on a Stim circuit");
    const StimProgram program = load_stim_program(file_);
    const std::string digest = save_oplog(program, oplog_, overwrite_);
    if (same_file(oplog_, "/dev/stdout")) return;
    const frames::Oplog& log = program.log;
    const frames::Totals totals = frames::validate(log);
    if (output.json) {
      Json json(output);
      json.object()
          .key("oplog")
          .string(oplog_)
          .key("oplog_digest")
          .string(digest)
          .key("kind")
          .string("frames");
      json.key("qubits").integer(log.qubits).key("ops").integer(log.ops.size());
      json.key("measurements").integer(totals.records).key("detectors").integer(totals.detectors);
      json.key("observables").integer(log.observables).end();
      return;
    }
    output.field("op-log",
                 oplog_ + ": " + count_of(log.qubits, "qubit") + ", " + count_of(log.ops.size(), "op"));
    output.field("op-log digest", digest);
    output.field("each shot", count_of(totals.records, "measurement") + ", " +
                                  count_of(totals.detectors, "detector") + ", " +
                                  count_of(log.observables, "observable"));
  }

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
