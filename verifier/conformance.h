#pragma once

#include <cstdint>

#include "certs/conformance_statement.h"
#include "verifier/cost.h"

namespace ketseal::verifier {

// Checks a statement that a trusted key is known to have signed, and gives the number of probe cases
// recomputed. Throws a check error that names the first thing that fails. The suite may be any release's, so
// only the signature vouches for the rest.
uint64_t check_conformance(const ConformanceStatement& statement, const Allowance& allowance);

}  // namespace ketseal::verifier
