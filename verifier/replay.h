#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "oplog/job.h"
#include "oplog/probe.h"
#include "support/wide.h"

// The reference: the specifications in plain code, which shares nothing with the engine or its kernels.
namespace ketseal::verifier {

// Throws what the engine must throw, and a memory error before it allocates a state that does not fit. Work
// is counted in amplitudes visited, and a step that would take it past `max_work` is a limit error. A
// request to stop is heeded between passes over the state.
Results replay(const Oplog& log, const Request& request, unsigned threads, uint64_t max_work = UINT64_MAX,
               const std::stop_token& stop = {});

std::vector<Int128> answer(Routine routine, std::span<const Operands> cases);

}  // namespace ketseal::verifier
