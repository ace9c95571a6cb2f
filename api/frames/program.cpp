#include "api/frames/program.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "api/oplog_file.h"
#include "compiler/stim/limits.h"
#include "compiler/stim/stim.h"
#include "oplog/frames/reader.h"
#include "oplog/frames/writer.h"

namespace ketseal {
namespace {

StimProgram read_program(std::istream& text, const std::filesystem::path& path) {
  const std::string name = path.string();
  Lines lines(text, name);
  return {frames::read_oplog(header_of_kind(lines, "frames"), lines), path};
}

}  // namespace

const uint64_t kMaxStimFileBytes = stim::kMaxFileBytes;

StimProgram compile_stim_program(Source source) {
  const std::string_view content = without_bom(source.text);
  if (const size_t start = content.find_first_not_of(" \t\r\n");
      start != std::string_view::npos && content[start] == '{') {
    std::istringstream text(std::move(source.text));
    return read_program(text, source.path);
  }
  frames::Oplog log = compile_stim(source);
  return {std::move(log), std::move(source.path), std::move(source.text)};
}

StimProgram load_stim_program(const std::filesystem::path& path) {
  if (has_ending(path, ".qasm")) {
    throw Error(ErrorKind::usage,
                fmt::format("{} is OpenQASM, not a Stim circuit: `ketseal run` takes it", path.string()));
  }
  if (!has_ending(path, ".oplog")) return compile_stim_program({path, read_file(path, stim::kMaxFileBytes)});
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  return read_program(file, path);
}

std::string save_oplog(const StimProgram& program, const std::filesystem::path& path, Overwrite overwrite) {
  return save_oplog({path, [&](const Sink& sink) { frames::write_oplog(program.log, sink); }}, program.path,
                    overwrite);
}

}  // namespace ketseal
