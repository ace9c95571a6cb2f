#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/device.h"
#include "oplog/job.h"
#include "support/files.h"

namespace ketseal {

struct EngineOptions {
  unsigned threads = 1;  // For the work on the host.
  // How many copies of the state may wait for their branch, memory allowing. Other branches are replayed.
  size_t max_copies = 64;
  // Called once with the state that the digest covers.
  std::function<void(State&)> inspect;
};

// Runs the op-log on the device and answers the request.
Results simulate(Device& device, const Oplog& log, const Request& request, const EngineOptions& options);

// Probes each routine that gates of this width can use on the device.
std::vector<ProbeResult> probe(Device& device, uint32_t width, uint64_t seed, uint64_t seeded_cases);

// Calls visit(amplitudes) with the whole state in source order, idle qubits included, piece by piece.
void read_in_source_order(State& state, const Header& header,
                          const std::function<void(std::span<const Fixed>)>& visit);

}  // namespace ketseal
