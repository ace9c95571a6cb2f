#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "compiler/source.h"
#include "oplog/frames/oplog.h"
#include "support/files.h"

namespace ketseal {

extern const uint64_t kMaxStimFileBytes;

// A frames op-log that is ready to sample, and where it came from.
struct StimProgram {
  frames::Oplog log;
  std::filesystem::path path;
  std::optional<std::string> source;  // Nothing if the input was an op-log.
};

// Compiles a circuit in Stim's language. Text that starts with '{' is no such circuit, and is read as an
// op-log.
StimProgram compile_stim_program(Source source);
// The same for a file. One whose name ends in .oplog is always read as an op-log.
StimProgram load_stim_program(const std::filesystem::path& path);

// Writes the canonical op-log, and returns its digest. Never replaces the program's own file.
std::string save_oplog(const StimProgram& program, const std::filesystem::path& path,
                       Overwrite overwrite = Overwrite::never);

}  // namespace ketseal
