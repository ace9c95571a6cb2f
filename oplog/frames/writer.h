#pragma once

#include "oplog/frames/oplog.h"
#include "support/files.h"

namespace ketseal::frames {

// Writes the canonical bytes, whose SHA-256 is the op-log's digest.
void write_oplog(const Oplog& log, const Sink& sink);

}  // namespace ketseal::frames
