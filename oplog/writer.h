#pragma once

#include "oplog/oplog.h"
#include "support/files.h"

namespace ketseal {

// Writes the canonical bytes, whose SHA-256 is the op-log's digest.
void write_oplog(const Oplog& log, const Sink& sink);

}  // namespace ketseal
