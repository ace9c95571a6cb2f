#include "api/program.h"

#include <fmt/core.h>
#include <strings.h>

#include "api/bounds.h"
#include "api/outputs.h"
#include "certs/sha256.h"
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
  Program program{.log = read_oplog(path), .path = path, .options = options};
  program.error_bound = error_bound(rounding_bound(program.log), 0);
  stopwatch.finished("read");

  const uint32_t width = program.log.header.width;
  if ((options.width != 0 && options.width != width) || !options.parameters.empty() || !options.fuse ||
      options.max_trips != CompileOptions().max_trips) {
    monitor.note(
        fmt::format("an op-log runs as it is, at width {}: the compiler's options have no effect", width));
  }
  note_accuracy(program, monitor);
  return program;
}

}  // namespace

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
  if (strcasecmp(path.extension().c_str(), ".oplog") == 0) return load_oplog(path, options, monitor);
  Stopwatch stopwatch(monitor);
  Source source = read_source(path);
  stopwatch.finished("read");
  return compile_program(std::move(source), options, monitor);
}

std::string save_oplog(const Program& program, const std::filesystem::path& path, Overwrite overwrite) {
  std::string digest;
  const auto write = [&](const Sink& sink) {
    Sha256 hash;
    write_oplog(program.log, [&](std::string_view bytes) {
      hash.add(bytes);
      sink(bytes);
    });
    digest = to_hex(hash.finish());
  };
  // A pipe or a device, such as /dev/stdout, has no content to lose.
  if (std::error_code missing; std::filesystem::is_other(path, missing)) overwrite = Overwrite::always;
  const std::vector<OutputFile> files = {{path, write}};
  check_outputs(files, {program.path}, overwrite);
  write_files(files, overwrite);
  return digest;
}

Observable load_observable(std::string_view text) {
  if (!text.starts_with('@')) return parse_observable(text, "observable");
  const std::string path(text.substr(1));
  return parse_observable(without_bom(read_file(path, qasm::kMaxFileBytes)), path);
}

}  // namespace ketseal
