#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "api/version.h"
#include "cli/command_line.h"

// Stands in for the parser behind a program's own main(), and writes what that would have been given as a man
// page and as completions for Bash.
namespace ketseal::cli {
namespace {

bool is_positional(const Option& option) {
  return !option.names.starts_with('-');
}

bool is_required(const Option& option) {
  return option.use == Option::required || option.use == Option::at_least_once;
}

std::string replaced(std::string_view text, char character, std::string_view by) {
  std::string result;
  for (const char& one : text) result += one == character ? by : std::string_view(&one, 1);
  return result;
}

// It may start a line, and an example must survive copying.
std::string roff(std::string_view text) {
  return "\\&" + replaced(replaced(replaced(text, '\\', "\\e"), '-', "\\-"), '\'', "\\(aq");
}

std::string spelled(const Option& option) {
  if (is_positional(option)) return fmt::format("\\fI{}\\fR", roff(option.names));
  const std::string names = fmt::format("\\fB{}\\fR", roff(replaced(option.names, ',', ", ")));
  return option.value.empty() ? names : fmt::format("{} \\fI{}\\fR", names, roff(option.value));
}

std::string examples(const Usage& program, const Usage& usage) {
  std::string text = ".EX\n";
  for (const std::string& example : usage.examples) text += roff(program.name + ' ' + example) + '\n';
  return text + ".EE\n";
}

std::string section(const Usage& program, const Usage& command) {
  std::string synopsis, options;
  for (const OptionGroup& group : command.groups) {
    options += fmt::format(".PP\n{}:\n.RS 2\n", roff(group.title));
    for (const Option& option : group.options) {
      if (is_required(option)) synopsis += ' ' + spelled(option);
      options += fmt::format(".TP\n{}\n{}\n", spelled(option), roff(option.help));
    }
    options += ".RE\n";
  }
  return fmt::format(".SS {1}\n\\fB{0} {1}\\fR{2} [\\fIoptions\\fR]\n.PP\n{3}.\n{4}.PP\nExamples:\n.IP\n{5}",
                     roff(program.name), roff(command.name), synopsis, roff(command.summary), options,
                     examples(program, command));
}

std::string man_page(const Usage& program, std::span<const Usage> commands) {
  std::string title = program.name;
  std::ranges::transform(title, title.begin(), ::toupper);
  std::string page = fmt::format(R"(.TH {0} 1 "" "Ketseal {3}"
.ad l
.nh
.SH NAME
{1} \- {2}
.SH SYNOPSIS
\fB{1}\fR \fIcommand\fR [\fIoptions\fR]
.SH DESCRIPTION
Every command takes \fB\-\-help\fR, and \fB\-\-json\fR to print its result or its error as JSON.
.PP
{4}.SH COMMANDS
)",
                                 title, program.name, program.summary, version(), examples(program, program));
  for (const Usage& command : commands) page += section(program, command);
  return page +
         ".SH EXIT STATUS\n0 done, 1 a check failed, 2 bad input or usage, 3 too little memory or a device "
         "fault.\n";
}

// Anything that is no command and no option is completed as a file name.
std::string completions(const Usage& program, std::span<const Usage> commands) {
  std::string names, cases;
  for (const Usage& command : commands) {
    names += command.name + ' ';
    cases += fmt::format("    {}) words='", command.name);
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) {
        if (!is_positional(option)) cases += replaced(option.names, ',', " ") + ' ';
      }
    }
    cases += "--json --help' ;;\n";
  }
  return fmt::format(R"(_{0}() {{
  local words word=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}} in
{3}  esac
  if ((COMP_CWORD == 1)); then
    words='{2}--help --version'
  elif [[ $word != -* ]]; then
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _{0} {1}
)",
                     replaced(program.name, '-', "_"), program.name, names, cases);
}

bool write(const std::string& path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

}  // namespace

int run_program(const Usage& program, std::span<const std::unique_ptr<Command>> commands,
                std::span<char*> /*arguments*/) {
  std::vector<Usage> usages;
  for (const std::unique_ptr<Command>& command : commands) usages.push_back(command->usage());
  const bool written = write(program.name + ".1", man_page(program, usages)) &&
                       write(program.name + ".bash", completions(program, usages));
  return written ? 0 : 1;
}

}  // namespace ketseal::cli
