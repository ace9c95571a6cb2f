#include <fmt/core.h>

#include "api/bounds.h"
#include "api/plan.h"
#include "api/program.h"
#include "cli/commands.h"
#include "cli/engine_options.h"
#include "cli/reports.h"
#include "support/memory.h"

namespace ketseal::cli {
namespace {

constexpr uint64_t kMostRanks = uint64_t{1} << 30;  // MPI counts them in an int.

void write_plan(Json& json, const Program& program, const Plan& plan) {
  const auto bytes = [&](std::string_view key, double count) {
    if (json.key(key); count < 0x1p53) {
      json.integer(static_cast<uint64_t>(count));
    } else {
      json.real(count);
    }
  };
  write_members(json.object(), program.log, program.error_bound);
  json.key("dynamic").boolean(is_dynamic(program.log)).key("ranks").integer(plan.ranks);
  bytes("shard_bytes", plan.shard_bytes);
  bytes("memory_bytes_per_rank", plan.memory_bytes);
  bytes("checkpoint_memory_bytes", plan.checkpoint_bytes);
  json.key("passes").integer(plan.passes).key("exchanges").integer(plan.exchanges);
  bytes("bytes_sent", plan.bytes_sent);
  bytes("bytes_sent_per_rank", plan.bytes_sent / static_cast<double>(plan.ranks));
  json.end();
}

void print_plan(Output& output, const Program& program, const Plan& plan, uint64_t offered) {
  output.field("op-log", describe(program.log));
  output.field("error bound", format_bound(program.error_bound.total));
  output.field("ranks", plan.ranks == offered
                            ? std::to_string(offered)
                            : fmt::format("{} of {}; the state is too small for more", plan.ranks, offered));
  output.line();
  output.line("on each rank");
  output.field("  shard", format_bytes(plan.shard_bytes));
  output.field("  memory", fmt::format("about {}; with --checkpoint, rank 0 takes {} more",
                                       format_bytes(plan.memory_bytes), format_bytes(plan.checkpoint_bytes)));
  output.field("  passes", std::to_string(plan.passes));
  output.field("  exchanges", std::to_string(plan.exchanges));
  output.field("  bytes sent", fmt::format("{} on average, {} over all ranks",
                                           format_bytes(plan.bytes_sent / static_cast<double>(plan.ranks)),
                                           format_bytes(plan.bytes_sent)));
  if (!is_dynamic(program.log)) return;
  output.line();
  output.line(
      "The circuit is dynamic. Each gate is counted once; branches, loops and measurements add more.");
}

class PlanCommand : public Command {
 public:
  Usage usage() override {
    return {"plan",
            "Size a run over MPI, without running it",
            {{"Options",
              {{"FILE", "", "An OpenQASM 2 or 3 file, or a .oplog", text_into(file_), Option::required},
               {"--ranks", "N", "Plan for N ranks, a power of two (default: 1)",
                integer_into(ranks_, 1, kMostRanks)}}},
             compiler_options(options_)},
            {"plan circuit.qasm --ranks 256"}};
  }

  void run(Output& output) override {
    const Program program = load_program(file_, options_, terminal_monitor());
    const Plan plan = plan_run(program.log, ranks_);
    if (Json json(output); output.json) {
      write_plan(json, program, plan);
    } else {
      print_plan(output, program, plan, ranks_);
    }
  }

 private:
  std::string file_;
  uint64_t ranks_ = 1;
  CompileOptions options_;
};

}  // namespace

std::unique_ptr<Command> plan_command() {
  return std::make_unique<PlanCommand>();
}

}  // namespace ketseal::cli
