#include <fmt/core.h>

#include "api/temper/temper.h"
#include "cli/engine_options.h"
#include "cli/long_job.h"
#include "cli/temper/commands.h"
#include "cli/temper/report.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

class TemperCommand : public Command {
 public:
  Usage usage() override {
    return {"temper",
            "Temper an Ising spin glass, and sign the run if given a key",
            {model_options(), run_options(), signing_.group("BASE.cert.json and BASE.oplog", options_.inputs),
             checkpoint_.group(), device_options(options_.device), tuning_options(options_.device)},
            {"temper --lattice 6x6x6 --betas 0.5:1.1:8 --sweeps 20000 --samples 256",
             "temper --lattice 4x4 --couplings bonds.txt --field 0.5 --betas 0.2,0.5,1 --sweeps 100000",
             "temper study.oplog --seed 7 --first-sample 256 --samples 256 --key lab.key --out part2"}};
  }

  void run(Output& output) override {
    options_.signing = signing_.signing();
    options_.checkpoint = checkpoint_.checkpointing();
    const temper::Oplog log = load();
    if (print_couplings_) return print_couplings(output, log);
    temper::Run done;
    run_watched([&](const Monitor& monitor) { done = temper::run(log, options_, monitor); },
                terminal_monitor(), !options_.checkpoint.folder.empty(), signals_);
    report_tempering(output, log, done);
    output.flush();
    remove_checkpoint(options_.checkpoint);
  }

 private:
  temper::Oplog load() {
    if (!options_.oplog_path.empty()) {
      if (model_option_.empty()) return temper::load_oplog(options_.oplog_path);
      throw Error(ErrorKind::usage, fmt::format("the op-log {} fixes the model, so {} cannot be given too",
                                                options_.oplog_path.string(), model_option_));
    }
    if (model_.lattice.sides.empty() || model_.betas.empty() || model_.sweeps == 0) {
      throw Error(ErrorKind::usage, "temper needs --lattice, --betas and --sweeps, or else an op-log");
    }
    if (couplings_) {
      model_.couplings = temper::load_couplings(*couplings_);
      options_.inputs.push_back(*couplings_);
    }
    temper::Oplog log = temper::compile(model_);
    options_.couplings = std::move(model_.couplings);
    return log;
  }

  void print_couplings(Output& output, const temper::Oplog& log) const {
    if (output.json || options_.signing || options_.csv || options_.samples != 1) {
      throw Error(ErrorKind::usage,
                  "--print-couplings prints the one sample that --first-sample names and runs nothing, so it "
                  "takes no --json, --key, --csv or --samples");
    }
    if (!options_.seed && !log.disorder_seed && log.couplings.empty())
      throw Error(ErrorKind::usage, "--print-couplings needs the run's --seed");
    for (const temper::Bond& bond : temper::bonds_of(log, options_.seed.value_or(0), options_.first_sample))
      output.line(fmt::format("{} {} {}", bond.site, bond.next, bond.coupling));
  }

  OptionGroup model_options() {
    OptionGroup group = {
        "Model",
        {{"--lattice", "LxL[xL]", "The sides of a periodic square or cubic lattice, each even and at least 4",
          [this](const std::string& text) { model_.lattice = temper::parse_lattice(text); }},
         {"--couplings", "FILE", "A line `i j J` for each bond (default: each sample draws its own)",
          text_into(couplings_)},
         {"--disorder-seed", "S", "Draw the couplings from this seed (default: from --seed)",
          [this](const std::string& text) { model_.disorder_seed = parse_integer(text, 0, UINT64_MAX); }},
         {"--field", "H", "A uniform field, such as 0.5 or -1/3 (default: 0)",
          [this](const std::string& text) { model_.field = temper::parse_field(text); }},
         {"--betas", "B,B,...", "Rising inverse temperatures, or FIRST:LAST:COUNT for even steps",
          [this](const std::string& text) { model_.betas = temper::parse_betas(text); }},
         {"--sweeps", "N", "Sweeps of each replica, warm-up included",
          integer_into(model_.sweeps, 1, temper::kMaxSweeps)},
         {"--warmup", "N", "Leave the first N sweeps out of the averages (default: half)",
          integer_into(model_.warmup, 0, temper::kMaxSweeps)},
         {"--period", "N",
          fmt::format("Measure and exchange after every N sweeps (default: {})", temper::kDefaultPeriod),
          integer_into(model_.period, 1, temper::kMaxPeriod)}}};
    for (Option& option : group.options) {
      option.set = [this, set = option.set, name = option.names](const std::string& text) {
        set(text);
        model_option_ = name;
      };
    }
    return group;
  }

  OptionGroup run_options() {
    return {
        "Options",
        {{"OPLOG", "", "Take the model from the op-log of an earlier run", text_into(options_.oplog_path)},
         {"--samples", "N", "Run N disorder samples (default: 1)",
          integer_into(options_.samples, 1, temper::kMaxSamples)},
         {"--first-sample", "K", "Start at sample K, so that machines can split a study (default: 0)",
          integer_into(options_.first_sample, 0, temper::kSampleNumbers - 1)},
         {"--seed", "S", "Fix the run (default: a new seed, which is printed)",
          [this](const std::string& text) { options_.seed = parse_integer(text, 0, UINT64_MAX); }},
         {"--csv", "FILE", "Also write every average and its error, a row for each beta",
          text_into(options_.csv)},
         {"--print-couplings", "", "Run nothing, and print sample K's couplings as a file for --couplings",
          flag_into(print_couplings_, true)},
         force_option(options_.overwrite)}};
  }

  temper::Model model_;
  std::string model_option_;  // One of those that were given.
  std::optional<std::filesystem::path> couplings_;
  bool print_couplings_ = false;
  temper::RunOptions options_;
  SigningOptions signing_;
  CheckpointOptions checkpoint_;
  StopSignals signals_;  // It outlasts the report of the error.
};

}  // namespace

std::unique_ptr<Command> temper_command() {
  return std::make_unique<TemperCommand>();
}

}  // namespace ketseal::cli
