#pragma once

#include "verifier/audit.h"

namespace ketseal::verifier {

// Finds certificates that passed and hold the same shots or samples: those of one op-log and one seed.
// Whoever adds up their results counts these twice, so that is a problem of the archive unless `allowed`. A
// copy, and the very same range on another device or with another request, are surely meant, and get a
// remark.
void flag_overlaps(Audit& audit, bool allowed);

}  // namespace ketseal::verifier
