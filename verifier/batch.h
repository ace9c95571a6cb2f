#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "certs/batch_statement.h"
#include "oplog/any.h"
#include "verifier/cost.h"

// The steps of specs/batch-certificate.md, for a verification and for an audit. Each throws a check error
// that names the first thing that fails, and a limit or memory error if it leaves the claim unchecked.
namespace ketseal::verifier {

// Its kind, and all else that takes no replay. The other checks rely on this one.
void check_against_oplog(const BatchStatement& statement, const AnyOplog& log);

// The numbers of `wanted` parts, or of all if there are no more, in rising order. The system's randomness
// chooses them, so no signer can foresee which.
std::vector<uint64_t> choose_parts(const BatchStatement& statement, uint64_t wanted);

// Replays these parts, whose numbers rise. If they are all the parts, it checks the totals too.
void check_parts(const BatchStatement& statement, const AnyOplog& log, std::span<const uint64_t> parts,
                 const Allowance& allowance);

// Stands in for the reference replay: it runs the statement's batch again, and describes that run.
using FastBatchReplay =
    std::function<BatchStatement(const BatchStatement&, const AnyOplog&, const Allowance&)>;

// Replays every part, by `fast` if there is one.
void check_results(const BatchStatement& statement, const AnyOplog& log, const Allowance& allowance,
                   const FastBatchReplay& fast = {});

}  // namespace ketseal::verifier
