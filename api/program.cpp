#include "api/program.h"

#include <fmt/core.h>

#include <fstream>

#include "api/bounds.h"
#include "api/oplog_file.h"
#include "compiler/compiler.h"
#include "compiler/qasm/limits.h"
#include "oplog/bound.h"
#include "oplog/reader.h"
#include "oplog/writer.h"

namespace ketseal {
namespace {

ErrorBound error_bound(double rounding, double translation) {
  return {rounding, translation, total_bound(rounding, translation)};
}

// Only a width that the compiler did not choose can miss the tolerance.
void note_accuracy(const Program& program, const Monitor& monitor) {
  const double tolerance = program.options.tolerance;
  if (program.rejected_bound) {
    monitor.note(fmt::format("using width 64: at width 32 the error bound is {}, above the tolerance of {}",
                             format_bound(*program.rejected_bound), tolerance));
  }
  if (program.error_bound.total > tolerance) {
    monitor.note(fmt::format("at width {} the error bound is {}, above the tolerance of {}",
                             program.log.header.width, format_bound(program.error_bound.total), tolerance));
  }
}

Program load_oplog(const std::filesystem::path& path, const CompileOptions& options, const Monitor& monitor) {
  Stopwatch stopwatch(monitor);
  const std::string name = path.string();
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  Lines lines(file, name);
  Program program{
      .log = read_oplog(header_of_kind(lines, "statevector"), lines), .path = path, .options = options};
  program.error_bound = error_bound(rounding_bound(program.log), 0);
  stopwatch.finished("read");

  const uint32_t width = program.log.header.width;
  if ((options.width != 0 && options.width != width) || changes_ops(options)) {
    monitor.note(
        fmt::format("an op-log runs as it is, at width {}: the compiler's options have no effect", width));
  }
  note_accuracy(program, monitor);
  return program;
}

}  // namespace

bool changes_ops(const CompileOptions& options) {
  return !options.parameters.empty() || !options.fuse || options.max_trips != CompileOptions().max_trips;
}

Source read_source(const std::filesystem::path& path) {
  return {path, read_file(path, qasm::kMaxFileBytes)};
}

Program compile_program(Source source, const CompileOptions& options, const Monitor& monitor) {
  Stopwatch stopwatch(monitor);
  Compiled compiled = compile(source, options);
  stopwatch.finished("compile");
  Program program{.log = std::move(compiled.log),
                  .error_bound = error_bound(compiled.rounding_bound, compiled.translation_bound),
                  .path = std::move(source.path),
                  .source = std::move(source.text),
                  .options = options,
                  .rejected_bound = compiled.rejected_bound,
                  .lines = std::move(compiled.lines)};
  note_accuracy(program, monitor);
  return program;
}

Program load_program(const std::filesystem::path& path, const CompileOptions& options,
                     const Monitor& monitor) {
  if (has_ending(path, ".oplog")) return load_oplog(path, options, monitor);
  if (has_ending(path, ".stim")) {
    throw Error(ErrorKind::usage,
                fmt::format("{0} is a Stim circuit, not OpenQASM: `ketseal sample --in {0}` gives its "
                            "measurements, and `ketseal detect` its detectors",
                            path.string()));
  }
  Stopwatch stopwatch(monitor);
  Source source = read_source(path);
  stopwatch.finished("read");
  return compile_program(std::move(source), options, monitor);
}

std::string save_oplog(const Program& program, const std::filesystem::path& path, Overwrite overwrite) {
  return save_oplog({path, [&](const Sink& sink) { write_oplog(program.log, sink); }}, program.path,
                    overwrite);
}

Observable load_observable(std::string_view text) {
  if (!text.starts_with('@')) return parse_observable(text, "observable");
  const std::string path(text.substr(1));
  return parse_observable(without_bom(read_file(path, qasm::kMaxFileBytes)), path);
}

}  // namespace ketseal
