#pragma once

#include <string>
#include <vector>

#include "compiler/source.h"
#include "oplog/temper/oplog.h"

namespace ketseal::temper {

// Oplog::couplings, from a line `i j J` for each bond of a valid lattice. Throws an input error with the
// position of the first fault.
std::vector<std::string> read_couplings(const Source& source, const Lattice& lattice);

}  // namespace ketseal::temper
