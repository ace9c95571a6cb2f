#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "certs/provenance.h"
#include "verifier/cost.h"

// The checks of the probes in a certificate of any kind. Each throws a check error at the first that fails.
namespace ketseal::verifier {

// That there is an implementation, and that each has probed the routine. Gives all their probes, and those
// that are equal once, as those of a cluster's ranks are.
std::vector<ProbeResult> distinct_probes(std::span<const ProbedImplementation> implementations,
                                         Routine needed);

// That each is long enough, and that together they fit the limit and the allowance. Gives their cases.
uint64_t check_recipes(std::span<const ProbeResult> probes, const Allowance& allowance);
void check_answers(const ProbeResult& probe);
// Both of those.
uint64_t check_probes(std::span<const ProbeResult> probes, const Allowance& allowance);

}  // namespace ketseal::verifier
