#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>

#include "api/version.h"
#include "support/error.h"
#include "support/json.h"

namespace ketseal::cli {
namespace {

constexpr std::string_view kExitStatuses =
    "Exit status: 0 done, 1 a check failed, 2 bad input or usage, 3 too little memory or a device fault.";

std::string footer(const Usage& usage, const std::string& program) {
  std::string text = "Examples:\n";
  for (const std::string& example : usage.examples) text += fmt::format("  {} {}\n", program, example);
  return fmt::format("{}\n{}", text, kExitStatuses);
}

// One command as CLI11 sees it. CLI11 only sorts the words; each option's setter reads its own.
class Subcommand {
 public:
  Subcommand(CLI::App& program, Command& command, Usage usage) : command(&command) {
    app = program.add_subcommand(usage.name, usage.summary)->footer(footer(usage, program.get_name()));
    add({"--json", "", "Print the result, or the error, as JSON"});
    for (OptionGroup& group : usage.groups) {
      for (Option& option : group.options) options_.emplace_back(add(option)->group(group.title), option.set);
    }
  }

  void set_options() const {
    for (const auto& [option, set] : options_) {
      try {
        for (const std::string& value : option->results()) set(value);
      } catch (const Error& error) {
        if (error.kind != ErrorKind::usage || error.position) throw;
        throw Error(ErrorKind::usage, fmt::format("{}: {}", option->get_name(), error.what()));
      }
    }
  }

  Command* command;
  CLI::App* app;

 private:
  CLI::Option* add(const Option& option) const {
    if (option.value.empty() && option.names.starts_with('-')) {
      return app->add_flag(option.names, option.help)->disable_flag_override();
    }
    CLI::Option* added =
        app->add_option(option.names, CLI::callback_t(), option.help)->type_name(option.value);
    if (option.use == Option::repeatable || option.use == Option::at_least_once) added->take_all();
    // A positional that repeats takes all the words that are left.
    added->allow_extra_args(option.use == Option::repeatable && added->get_positional());
    return added->required(option.use == Option::required || option.use == Option::at_least_once);
  }

  std::vector<std::pair<const CLI::Option*, Setter>> options_;
};

// Setting up every command's options takes longer than a small run, so one that is named first stands alone.
std::vector<Subcommand> add_commands(CLI::App& app, std::span<const std::unique_ptr<Command>> commands,
                                     std::span<char*> arguments) {
  std::vector<Usage> usages;
  for (const std::unique_ptr<Command>& command : commands) {
    Usage& usage = usages.emplace_back(command->usage());
    if (arguments.size() > 1 && usage.name == arguments[1])
      return {Subcommand(app, *command, std::move(usage))};
  }
  std::vector<Subcommand> all;
  for (size_t k = 0; k < commands.size(); ++k) all.emplace_back(app, *commands[k], std::move(usages[k]));
  return all;
}

Error no_command_error(const CLI::App& app, std::span<const Subcommand> subcommands) {
  const std::vector<std::string> words = app.remaining();
  std::string names;
  for (const Subcommand& subcommand : subcommands) names += subcommand.app->get_name() + ", ";
  return {ErrorKind::usage, fmt::format("found {}, expected a command: {}or --help",
                                        words.empty() ? "nothing" : quote_briefly(words.front()), names)};
}

// The command that was asked for, or null if the request was for help or the version.
const Subcommand* parse(CLI::App& app, std::span<const Subcommand> subcommands, std::span<char*> arguments,
                        Output& output) {
  std::string complaint;
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    output.text() += app.help();
    return nullptr;
  } catch (const CLI::CallForVersion& version) {
    output.line(version.what());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    complaint = error.what();
  }
  const auto chosen =
      std::ranges::find_if(subcommands, [](const Subcommand& one) { return one.app->parsed(); });
  if (chosen == subcommands.end()) throw no_command_error(app, subcommands);
  if (complaint.empty()) return &*chosen;
  throw Error(ErrorKind::usage,
              fmt::format("{}; see '{} {} --help'", complaint, app.get_name(), chosen->app->get_name()));
}

void report(const Error& error, const Command* command, bool as_json) {
  tell("error", error.what());
  if (!as_json) return;
  Output output(true);
  Json json(output);
  json.object();
  if (command != nullptr) command->describe_failure(json);
  json.key("error").object().key("kind").string(name_of(error.kind)).key("message").string(error.what());
  if (error.op) json.key("op").integer(*error.op);
  if (const auto& position = error.position) {
    json.key("file").string(position->file);
    json.key("line").integer(position->line).key("column").integer(position->column);
  }
  json.end().end();
  try {
    output.flush();
  } catch (const Error& second) {
    if (error.what() != std::string_view(second.what())) tell("error", second.what());
  }
}

// Memory can also run out in a destructor, or while an error is reported.
[[noreturn]] void terminate_for_want_of_memory() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const std::exception& error) {
    tell("internal error", error.what());
  }
  std::abort();
}

// From before main(), whose own allocations can fail too.
[[maybe_unused]] const std::terminate_handler kReplacedHandler =
    std::set_terminate(terminate_for_want_of_memory);

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::memory, "out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {error.code() == std::errc::not_enough_memory ? ErrorKind::memory : ErrorKind::file, error.what()};
  } catch (const std::exception& error) {
    return {ErrorKind::device, fmt::format("internal error: {}", error.what())};
  }
}

void exit_out_of_memory() {
  static_cast<void>(std::fputs("error: out of memory\n", stderr));
  std::_Exit(exit_status(ErrorKind::memory));
}

int run_program(const Usage& program, std::span<const std::unique_ptr<Command>> commands,
                std::span<char*> arguments) {
  // A write past the limit on a file's size then fails like any other, and leaves no temporary file.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Known before parsing, since a usage error is reported in JSON too.
  const auto own_end = std::ranges::find(arguments, std::string_view("--"));
  Output output(std::count(arguments.begin(), own_end, std::string_view("--json")) > 0);
  Command* command = nullptr;
  try {
    CLI::App app(program.summary, program.name);
    app.require_subcommand(0, 1)->footer(footer(program, program.name));
    app.set_version_flag("--version", fmt::format("{} {}", program.name, version()),
                         "Print the version and exit");
    app.add_flag("--json")->disable_flag_override()->group("");
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("REQUIRED", "(required)");
    app.group("Commands");
    const std::vector<Subcommand> subcommands = add_commands(app, commands, arguments);

    if (const Subcommand* chosen = parse(app, subcommands, arguments, output)) {
      command = chosen->command;
      chosen->set_options();
      command->run(output);
    }
    output.flush();
    return 0;
  } catch (const std::exception&) {
    const Error error = current_error();
    report(error, command, output.json);
    return exit_status(error.kind);
  }
}

}  // namespace ketseal::cli
