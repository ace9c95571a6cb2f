#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "certs/statement.h"
#include "oplog/any.h"
#include "verifier/cost.h"

// The steps of specs/certificate.md, for a verification and for an audit. Each throws a check error that
// names the first thing that fails, and a limit or memory error if it leaves the claim unchecked.
namespace ketseal::verifier {

// The SHA-256 of the canonical bytes, in hex.
std::string any_oplog_digest(const AnyOplog& log);
// The op-log, if it is of the kind that a run certificate is about.
Oplog take_state_vector(AnyOplog log);

// Its width, seed and bound.
void check_against_oplog(const RunStatement& statement, const Oplog& log);

// Stands in for the reference replay. It need not count its work.
using FastReplay = std::function<Results(const Oplog&, const Request&)>;

// Replays by `fast`, if there is one and the work cannot pass the allowance.
void check_results(const RunStatement& statement, const Oplog& log, const Allowance& allowance,
                   const FastReplay& fast = {}, const SpreadReplay& spread = {});

// That each implementation of the run is the subject of a conformance certificate that it cites. `find` gives
// the verified statement with a digest, or throws.
void check_citations(const Provenance& statement,
                     const std::function<ConformanceStatement(const std::string& digest)>& find);

}  // namespace ketseal::verifier
