#pragma once

#include <filesystem>
#include <istream>
#include <string>

#include "oplog/oplog.h"

namespace ketseal {

// Reads a line at a time, and throws at the first fault with its position in the file `name`.
Oplog read_oplog(std::istream& text, const std::string& name);
Oplog read_oplog(const std::filesystem::path& path);

}  // namespace ketseal
