#include "api/diff.h"
#include "cli/conformance_commands.h"
#include "cli/engine_options.h"
#include "cli/reports.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

void write_diff(Json& json, const Diff& found) {
  json.key("same").boolean(!found.difference).key("device").string(found.device.id);
  json.key("against").string(found.against ? found.against->id : "reference");
  if (found.seed) json.key("seed").integer(*found.seed);
  if (found.difference) write_members(json, *found.difference);
  if (!found.message.empty()) json.key("message").string(found.message);
  if (found.line) json.key("line").integer(*found.line);
}

class DiffCommand : public Command {
 public:
  Usage usage() override {
    return {
        "diff",
        "Run an op-log on two devices, or on one and the reference, and find where they part",
        {{"Options",
          {{"FILE", "", "A .oplog, or an OpenQASM file; with --no-fuse the source line is named",
            text_into(file_), Option::required},
           {"--against", "DEVICE", "The other device (default: the reference)", text_into(options_.against)},
           {"--setting", "NAME", "Set the first device up as `certify` does, such as small",
            text_into(options_.setting)},
           {"--shots", "N", "Also compare N shots and every other kind of result",
            integer_into(options_.shots, 0, kDiffShots)},
           {"--seed", "S", "Fix the draws (default: a new seed, which is printed)",
            integer_into(options_.seed, 0, UINT64_MAX)}}},
         compiler_options(compile_options_),
         device_options(options_.device),
         tuning_options(options_.device)},
        {"diff circuit.oplog --device vulkan", "diff circuit.qasm --no-fuse --device vulkan --against cpu"}};
  }

  void run(Output& output) override {
    const Monitor monitor = terminal_monitor();
    const Program program = load_program(file_, compile_options_, monitor);
    const Diff& found = found_.emplace(diff(program, options_, monitor));
    if (!output.json) print(output, program, found);
    if (found.difference) {
      if (program.source && compile_options_.fuse) tell("note", "with --no-fuse, the source line is named");
      throw Error(ErrorKind::check, found.message);
    }
    if (!output.json) return;
    Json json(output);
    write_diff(json.object(), found);
    json.end();
  }

  void describe_failure(Json& json) const override {
    if (found_) write_diff(json, *found_);
  }

 private:
  static void print(Output& output, const Program& program, const Diff& found) {
    const auto name_of = [](const DeviceInfo& info) {
      return info.id + ": " + describe(info.implementation);
    };
    output.field("op-log", describe(program.log));
    output.field("device", name_of(found.device));
    output.field("against", found.against ? name_of(*found.against) : "the reference");
    if (found.seed) output.field("seed", std::to_string(*found.seed));
    const std::string same = "the same" + (found.message.empty() ? ", bit for bit" : ": " + found.message);
    output.field("result", found.difference ? "they differ" : same);
    output.flush();
  }

  std::string file_;
  CompileOptions compile_options_;
  DiffOptions options_;
  std::optional<Diff> found_;
};

}  // namespace

void write_members(Json& json, const conformance::Difference& difference) {
  if (difference.op) json.key("op").integer(*difference.op);
  if (difference.index) json.key("index").integer(*difference.index);
  json.key("what").string(difference.what);
  json.key("found").string(difference.first).key("expected").string(difference.second);
}

std::unique_ptr<Command> diff_command() {
  return std::make_unique<DiffCommand>();
}

}  // namespace ketseal::cli
