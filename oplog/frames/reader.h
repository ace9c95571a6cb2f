#pragma once

#include <istream>
#include <string>

#include "oplog/frames/oplog.h"
#include "oplog/lines.h"

namespace ketseal::frames {

// Reads a line at a time, and throws at the first fault with its position in the file `name`.
Oplog read_oplog(std::istream& text, const std::string& name);
// Goes on after Lines::header(), whose "kind" is "frames".
Oplog read_oplog(JsonValue header, Lines& lines);

}  // namespace ketseal::frames
