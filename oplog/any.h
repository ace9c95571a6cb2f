#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "oplog/frames/oplog.h"
#include "oplog/oplog.h"
#include "oplog/temper/oplog.h"
#include "support/files.h"

namespace ketseal {

using AnyOplog = std::variant<Oplog, frames::Oplog, temper::Oplog>;

// As its header has it.
std::string_view kind_of(const AnyOplog& log);

// These read the kind that the header names, and throw at the first fault with its position.
AnyOplog read_any_oplog(std::istream& text, const std::string& name);
AnyOplog read_any_oplog(const std::filesystem::path& path);

// Writes the canonical bytes.
void write_any_oplog(const AnyOplog& log, const Sink& sink);

// Such as 3 of "qubit" and 12 of "op".
using OplogSize = std::vector<std::pair<uint64_t, std::string_view>>;
OplogSize size_of(const AnyOplog& log);

}  // namespace ketseal
