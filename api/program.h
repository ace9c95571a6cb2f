#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/monitor.h"
#include "certs/run_statement.h"
#include "compiler/source.h"
#include "oplog/observable.h"
#include "oplog/oplog.h"
#include "support/files.h"

namespace ketseal {

// The version and a digest of the compiler's sources. One release compiles one source to one op-log.
extern const std::string_view kCompilerRelease;

// An op-log that is ready to run, and where it came from.
struct Program {
  Oplog log;
  ErrorBound error_bound;
  std::filesystem::path path;
  std::optional<std::string> source;  // Nothing if the file was an op-log.
  CompileOptions options;
  // The bound at width 32, where it was above the tolerance and so width 64 was chosen.
  std::optional<double> rejected_bound;
  std::vector<uint32_t> lines;  // Without fusing, the source line of each op.
};

// Whether any option but the width and the tolerance is not at its default.
bool changes_ops(const CompileOptions& options);

Source read_source(const std::filesystem::path& path);
Program compile_program(Source source, const CompileOptions& options = {}, const Monitor& monitor = {});

// Reads a file whose name ends in .oplog as an op-log, and compiles any other but a .stim as OpenQASM.
Program load_program(const std::filesystem::path& path, const CompileOptions& options = {},
                     const Monitor& monitor = {});

// Writes the canonical op-log, and returns its digest. Never replaces the program's own file.
std::string save_oplog(const Program& program, const std::filesystem::path& path,
                       Overwrite overwrite = Overwrite::never);

// A Pauli sum such as "0.5*Z0*Z1 - X2", or "@" and the name of a file that holds one.
Observable load_observable(std::string_view text);

}  // namespace ketseal
