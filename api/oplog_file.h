#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "oplog/lines.h"
#include "support/files.h"

// What the files of every kind of op-log have in common.
namespace ketseal {

// Such as ".oplog", in either case.
bool has_ending(const std::filesystem::path& path, const char* ending);

// The op-log's first line. If it is of another known kind, the error names the command that takes it.
JsonValue header_of_kind(Lines& lines, std::string_view kind);

// Writes the op-log, unless that would replace `input`, and returns its digest.
std::string save_oplog(const OutputFile& oplog, const std::filesystem::path& input, Overwrite overwrite);

}  // namespace ketseal
