#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "oplog/job.h"
#include "oplog/probe.h"
#include "support/wide.h"
#include "verifier/peers.h"

// The reference: the specifications in plain code, which shares nothing with the engine or its kernels.
namespace ketseal::verifier {

// Throws what the engine must throw, and a memory error before it allocates a state that does not fit. Work
// is counted in amplitudes visited, and a step that would take it past `max_work` is a limit error. A
// request to stop is heeded between passes over the state.
//
// Peers make the same call, and each gets the same results or the same fault of the op-log. There are no more
// of them than the state has leaves.
Results replay(const Oplog& log, const Request& request, unsigned threads, uint64_t max_work = UINT64_MAX,
               const std::stop_token& stop = {}, const Peers& peers = {});

// What the state takes on each of so many peers.
uint64_t slice_bytes(const Header& header, const Request& request, uint64_t peers);

std::vector<Int128> answer(Routine routine, std::span<const Operands> cases);

}  // namespace ketseal::verifier
