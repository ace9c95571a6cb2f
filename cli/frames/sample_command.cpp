#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "api/frames/sample.h"
#include "api/outputs.h"
#include "cli/engine_options.h"
#include "cli/frames/commands.h"
#include "cli/frames/standard_streams.h"
#include "cli/long_job.h"
#include "cli/reports.h"
#include "cli/shot_options.h"
#include "support/split.h"

namespace ketseal::cli {
namespace {

namespace fs = std::filesystem;

// Opened by its name, a standard output that is appended to would be replaced.
ShotOutput output_to(const std::optional<fs::path>& file, shots::Format format) {
  if (file && !same_file(*file, kStandardOutput)) return {*file, format};
  return {standard_output(), format};
}

bool is_file(const ShotOutput& output) {
  return std::holds_alternative<fs::path>(output.to);
}

// What `sample` and `detect` have in common.
class ShotsCommand : public Command {
 public:
  void run(Output& output) override {
    options_.signing = signing_.signing();
    options_.output = output_to(out_, format_);
    options_.describe_device = output.json;
    complete(options_);
    if (!in_) options_.in_use.emplace_back(kStandardInput);
    claim_standard_output(output.json);

    const StimProgram program = in_ ? load_stim_program(*in_) : compile_stim_program(read_standard_input());
    report(output, run_watched(program));
  }

 protected:
  Usage usage_of(std::string name, std::string summary, std::vector<Option> own,
                 std::vector<std::string> examples) {
    std::vector<Option> shots = {
        {"--in", "FILE", "A Stim circuit or its .oplog (default: the standard input)", text_into(in_)},
        {"--out", "FILE", "Where the shots go; it is replaced (default: the standard output)",
         text_into(out_)},
        {"--out_format", "FORMAT", fmt::format("{} (default: 01)", shots::kFormatNames),
         format_into(format_)},
        {"--shots", "N", "Sample N shots (default: 1)", integer_into(options_.shots, 0, INT64_MAX)},
        {"--seed", "S", "Fix the shots (default: a new seed, which is printed)",
         [this](const std::string& text) { options_.seed = parse_integer(text, 0, UINT64_MAX); }},
        {"--first-shot", "K", "Start at shot K of the seed, so that machines can split a run",
         integer_into(options_.first_shot, 0, INT64_MAX)},
        {"--sweep", "I,J,...", "Set these sweep bits to 1",
         [this](const std::string& text) { add_sweep_bits(text); }, Option::repeatable}};
    shots.insert(shots.end(), own.begin(), own.end());
    return {std::move(name),
            std::move(summary),
            {{"Options", shots},
             signing_options(),
             device_options(options_.device),
             tuning_options(options_.device)},
            std::move(examples)};
  }

  // Adds what the command's own options ask for.
  virtual void complete(SampleOptions& options) const = 0;

 private:
  OptionGroup signing_options() {
    OptionGroup group = signing_.group("BASE.cert.json, BASE.oplog and BASE.stim", options_.in_use);
    group.options.push_back(force_option(options_.overwrite));
    return group;
  }

  void add_sweep_bits(std::string_view list) {
    std::vector<uint32_t>& bits = options_.request.sweep;
    for (const std::string_view item : split(list, ','))
      bits.push_back(static_cast<uint32_t>(parse_integer(item, 0, frames::kMaxSweepBits - 1)));
    std::ranges::sort(bits);
    bits.erase(std::unique(bits.begin(), bits.end()), bits.end());
  }

  // It takes one thing alone, and may not lead to a file that the job reads.
  void claim_standard_output(bool json) {
    if (same_file(kStandardOutput, "/dev/null")) return;
    const bool takes_shots = !is_file(options_.output);
    const bool takes_observables = options_.observables_output && !is_file(*options_.observables_output);
    if (takes_shots ? json || takes_observables : json && takes_observables) {
      throw Error(ErrorKind::usage, fmt::format("{} and the shots would share the standard output; give each "
                                                "stream of shots a file, as with --out FILE",
                                                json ? "--json" : "--obs_out"));
    }
    if (standard_output_is_file()) {
      std::vector<fs::path> inputs = options_.in_use;
      if (in_) inputs.push_back(*in_);
      if (options_.signing) std::ranges::copy(options_.signing->inputs(), std::back_inserter(inputs));
      if (std::ranges::any_of(inputs, std::bind_front(same_file, kStandardOutput))) {
        throw Error(ErrorKind::usage, "the standard output leads to a file that this job reads");
      }
    }
    options_.in_use.emplace_back(kStandardOutput);
  }

  Sampled run_watched(const StimProgram& program) {
    // A job with no half-written file to remove may as well die at once.
    const bool stops_gently =
        is_file(options_.output) || (options_.observables_output && is_file(*options_.observables_output));
    if (stops_gently) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    // Shots that go down a pipe may well end on the terminal too.
    const bool shows_bar = is_file(options_.output) || standard_output_is_file();
    Sampled done;
    cli::run_watched([&](const Monitor& monitor) { done = sample(program, options_, monitor); },
                     terminal_monitor(), stops_gently, signals_, shows_bar);
    return done;
  }

  static void report(Output& output, const Sampled& done) {
    if (!output.json) {
      if (done.certificate) tell("certificate", done.certificate->string());
      return;
    }
    Json json(output);
    json.object().key("seed").integer(done.batch.seed).key("first_shot").integer(done.batch.first);
    json.key("shots").integer(done.batch.count).key("measurements").integer(done.shape.measurements);
    json.key("detectors").integer(done.shape.detectors).key("observables").integer(done.shape.observables);
    json.key("device").string(done.device.id);
    write_members(json, done.device.implementation);
    if (done.certificate) json.key("certificate").string(done.certificate->string());
    json.end();
  }

  SampleOptions options_;
  std::optional<fs::path> in_, out_;
  shots::Format format_ = shots::Format::text01;
  SigningOptions signing_{"--cert"};
  StopSignals signals_;  // It outlasts the report of the error.
};

class SampleCommand : public ShotsCommand {
 public:
  Usage usage() override {
    return usage_of(
        "sample", "Sample the measurements of a noisy Clifford circuit, as Stim does",
        {{"--skip_reference_sample", "", "Give which results differ from a shot with no noise",
          flag_into(skip_reference_, true)},
         {"--skip_loop_folding", "", "Has no effect, since folding changes no shot",
          [](const std::string&) {}}},
        {"sample --in code.stim --shots 1000 --seed 7",
         "sample --in code.stim --shots 1000 --out_format b8 --out shots.b8 --key lab.key --cert shots"});
  }

 private:
  void complete(SampleOptions& options) const override { options.request.skip_reference = skip_reference_; }

  bool skip_reference_ = false;
};

class DetectCommand : public ShotsCommand {
 public:
  Usage usage() override {
    return usage_of(
        "detect", "Sample the detectors and observables of a noisy Clifford circuit, as Stim does",
        {{"--append_observables", "", "Put the observables after each shot's detectors",
          flag_into(append_, true)},
         {"--prepend_observables", "", "Put them before the detectors, which Stim has deprecated",
          flag_into(prepend_, true)},
         {"--obs_out", "FILE", "Write the observables here; it is replaced", text_into(observables_)},
         {"--obs_out_format", "FORMAT", "The format of --obs_out (default: 01)",
          format_into(observables_format_)}},
        {"detect --in code.stim --shots 10 --out_format dets",
         "detect --in code.stim --shots 1000000 --out_format b8 --out dets.b8 --obs_out flips.01"});
  }

 private:
  void complete(SampleOptions& options) const override {
    const int places = int{append_} + int{prepend_} + int{observables_.has_value()};
    if (places > 1) {
      throw Error(
          ErrorKind::usage,
          "expected one place for the observables: --append_observables, --prepend_observables or --obs_out");
    }
    // Stim's `dets` names the observables unasked, and then puts them first.
    const bool unasked = options.output.format == shots::Format::dets && places == 0;
    options.observables_first = prepend_ || unasked;
    options.request.output =
        places > 0 || unasked ? frames::Output::detectors_and_observables : frames::Output::detectors;
    if (observables_) options.observables_output = output_to(observables_, observables_format_);
  }

  bool append_ = false, prepend_ = false;
  std::optional<fs::path> observables_;
  shots::Format observables_format_ = shots::Format::text01;
};

}  // namespace

std::unique_ptr<Command> sample_command() {
  return std::make_unique<SampleCommand>();
}

std::unique_ptr<Command> detect_command() {
  return std::make_unique<DetectCommand>();
}

}  // namespace ketseal::cli
