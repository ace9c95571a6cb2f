#pragma once

#include "compiler/source.h"
#include "oplog/frames/oplog.h"

namespace ketseal {

// Compiles a circuit in Stim's language, in time and memory that follow the length of its text. Throws an
// input or limit error with the position of the first fault.
frames::Oplog compile_stim(const Source& source);

}  // namespace ketseal
