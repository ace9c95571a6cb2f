#pragma once

#include <optional>

#include "conformance/answer.h"

namespace ketseal::conformance {

// The first `count` ops. Blocks that are still open are closed, and a loop among them is left at once.
Oplog prefix_of(const Oplog& log, size_t count);

// Nothing if the two give the same answer. Otherwise they run prefixes of the op-log, to find an op before
// which they agree and after which they do not. A small op-log is searched op by op. A large one is bisected,
// which can pass over a difference that later ops erase. There is no op if only the readout differs.
std::optional<Difference> find_parting(const Subject& first, const Subject& second, const Oplog& log,
                                       const Request& request, std::optional<double> tolerance = {});

}  // namespace ketseal::conformance
