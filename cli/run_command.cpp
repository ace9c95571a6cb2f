#include <fmt/core.h>

#include <cstdio>
#include <unordered_set>

#include "api/run.h"
#include "api/workload.h"
#include "cli/commands.h"
#include "cli/engine_options.h"
#include "cli/long_job.h"
#include "cli/run_report.h"
#include "oplog/limits.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/split.h"

namespace ketseal::cli {
namespace {

using Timings = std::vector<std::pair<std::string, double>>;

void print_profile(const Timings& timings) {
  double total = 0;
  for (const auto& [stage, seconds] : timings) total += seconds;
  const auto print = [total](std::string_view stage, double seconds) {
    fmt::print(stderr, "{:<18} {:>12.3f} ms {:>5.1f}%\n", stage, 1000 * seconds, 100 * seconds / total);
  };
  for (const auto& [stage, seconds] : timings) print(stage, seconds);
  print("total", total);
}

void print_workload(const Workload& work) {
  fmt::print(stderr, "{} gates in {} passes: {:.0f} products an amplitude, {} moved\n", work.gates,
             work.passes, work.products_per_amplitude, format_bytes(work.bytes_moved));
}

class RunCommand : public Command {
 public:
  explicit RunCommand(SpreadOpener spread) : options_{.spread = std::move(spread)} {}

  Usage usage() override {
    return {"run",
            "Run a circuit or an op-log, and sign the run if given a key",
            {{"Options",
              {{"FILE", "", "An OpenQASM 2 or 3 file, or a .oplog", text_into(file_), Option::required},
               {"--profile", "", "Print the time of each stage, and the work done, to standard error",
                flag_into(profile_, true)},
               force_option(options_.overwrite)}},
             result_options(),
             signing_.group("BASE.cert.json, BASE.oplog and BASE.qasm", options_.inputs),
             checkpoint_.group(),
             compiler_options(compile_options_),
             device_options(options_.device),
             tuning_options(options_.device)},
            {"run circuit.qasm", "run circuit.qasm --shots 1000 --seed 7",
             "run circuit.qasm --observable '0.5*Z0*Z1 - X2' --amplitudes 0,5",
             "run circuit.qasm --device vulkan --key lab.key --out result"}};
  }

  void run(Output& output) override {
    options_.signing = signing_.signing();
    options_.checkpoint = checkpoint_.checkpointing();
    if (options_.memory && options_.shots == 0) throw Error(ErrorKind::usage, "--memory needs --shots N");

    Timings timings;
    Monitor monitor = terminal_monitor();
    monitor.timed = [&](std::string_view stage, double seconds) { timings.emplace_back(stage, seconds); };
    const Program program = load_program(file_, compile_options_, monitor);
    Run done;
    run_watched([&](const Monitor& watched) { done = ketseal::run(program, options_, watched); }, monitor,
                options_.stops_gently(), signals_);

    Stopwatch stopwatch(monitor);
    report_run(output, program, options_, done);
    output.flush();
    remove_checkpoint(options_.checkpoint);
    stopwatch.finished("output");
    if (!profile_) return;
    print_profile(timings);
    print_workload(workload_of(program.log, done.tiles));
  }

 private:
  OptionGroup result_options() {
    return {
        "Results (default: the most likely outcomes)",
        {{"--shots", "N", "Sample N shots; of all qubits, if the file measures none",
          integer_into(options_.shots, 1, limits::kShots)},
         {"--seed", "S", "Fix the shots (default: a new seed, which is printed)",
          [this](const std::string& text) { options_.seed = parse_integer(text, 0, UINT64_MAX); }},
         {"--memory", "", "Also print each shot, in order", flag_into(options_.memory, true)},
         {"--likely", "N", "Print the N most likely outcomes, with their probabilities",
          integer_into(options_.likely, 1, limits::kLikelyOutcomes)},
         {"--amplitudes", "I,J,...", "Print these amplitudes, from before the final measurements",
          [this](const std::string& text) { add_amplitudes(text); }, Option::repeatable},
         {"--observable", "SUM", "Print the expectation value of a Pauli sum, or of one in @FILE; repeatable",
          [this](const std::string& text) {
            options_.observables.push_back(load_observable(text));
            if (text.starts_with('@')) options_.inputs.emplace_back(text.substr(1));
          },
          Option::repeatable},
         {"--state", "FILE.npy", "Write the whole state, for NumPy", text_into(options_.state)}}};
  }

  void add_amplitudes(const std::string& list) {
    for (const std::string_view item : split(list, ',')) {
      std::string index(item);
      index.erase(0, index.find_first_not_of(' ')).erase(index.find_last_not_of(' ') + 1);
      if (indices_.insert(index).second) options_.amplitudes.push_back(index);
    }
  }

  std::string file_;
  CompileOptions compile_options_;
  RunOptions options_;
  std::unordered_set<std::string> indices_;  // Each becomes a key of a JSON object, so it is asked for once.
  SigningOptions signing_;
  CheckpointOptions checkpoint_;
  bool profile_ = false;
  StopSignals signals_;  // It outlasts the report of the error.
};

}  // namespace

std::unique_ptr<Command> run_command(SpreadOpener spread) {
  return std::make_unique<RunCommand>(std::move(spread));
}

}  // namespace ketseal::cli
