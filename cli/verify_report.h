#pragma once

#include <optional>

#include "api/source_check.h"
#include "api/verify.h"
#include "cli/output.h"

namespace ketseal::cli {

// Says what was proved, and apart from it what only the signature vouches for.
void report(Output& output, const Verified& verified, const std::optional<SourceCheck>& check);

}  // namespace ketseal::cli
