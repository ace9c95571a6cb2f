#pragma once

#include <istream>
#include <string>

#include "oplog/lines.h"
#include "oplog/temper/oplog.h"
#include "support/files.h"

namespace ketseal::temper {

// These throw at the first fault, with its position in the file.
Oplog read_oplog(std::istream& text, const std::string& name);
// Goes on after Lines::header().
Oplog read_oplog(JsonValue header, Lines& lines);

// Writes the canonical bytes, whose SHA-256 is the op-log's digest.
void write_oplog(const Oplog& log, const Sink& sink);

}  // namespace ketseal::temper
