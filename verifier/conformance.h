#pragma once

#include <cstdint>
#include <span>

#include "certs/conformance_statement.h"

namespace ketseal::verifier {

// Recomputes the answers to each probe, and gives the number of cases. Throws a check error at a probe that
// is wrong or too short for a run, and a limit error at more than 2^28 cases.
uint64_t recompute_probes(std::span<const ProbeResult> probes, unsigned threads);

// Checks a statement that a trusted key is known to have signed, and gives the number of probe cases
// recomputed. Throws a check error that names the first thing that fails. The suite may be any release's, so
// only the signature vouches for the rest.
uint64_t check_conformance(const ConformanceStatement& statement, unsigned threads);

}  // namespace ketseal::verifier
