#pragma once

#include <span>
#include <vector>

#include "oplog/job.h"
#include "oplog/probe.h"
#include "support/wide.h"

// The reference: the specifications in plain code, which shares nothing with the engine or its kernels.
namespace ketseal::verifier {

// Throws what the engine must throw, and a memory error before it allocates a state that does not fit.
Results replay(const Oplog& log, const Request& request, unsigned threads);

std::vector<Int128> answer(Routine routine, std::span<const Operands> cases);

}  // namespace ketseal::verifier
