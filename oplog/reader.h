#pragma once

#include <filesystem>
#include <istream>
#include <string>

#include "oplog/lines.h"
#include "oplog/oplog.h"

namespace ketseal {

// Reads a line at a time, and throws at the first fault with its position in the file `name`.
Oplog read_oplog(std::istream& text, const std::string& name);
Oplog read_oplog(const std::filesystem::path& path);
// Goes on after Lines::header().
Oplog read_oplog(JsonValue header, Lines& lines);

}  // namespace ketseal
