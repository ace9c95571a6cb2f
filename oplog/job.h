#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oplog/observable.h"
#include "oplog/oplog.h"
#include "oplog/outcomes.h"
#include "support/wide.h"

// What is asked of an op-log and what comes back, alike for the engine and the verifier.
namespace ketseal {

struct Request {
  uint64_t seed = 0;
  uint64_t shots = 0;                   // With none, a dynamic op-log still runs shot 0, with no readout.
  bool memory = false;                  // The order of the shots is a result too.
  uint32_t likely = 0;                  // How many of the most likely outcomes; static op-logs only.
  std::vector<std::string> amplitudes;  // Source indices in decimal.
  std::vector<Observable> observables;  // A dynamic op-log needs shots for them.
};

// Throws a usage or limit error unless the op-log can answer the request.
void validate(const Request& request, const Oplog& log);

struct LikelyOutcome {
  std::string key;
  Wide weight;
};

// The digest, weight and amplitudes are those of shot 0's state before the readout. Shots, observables and
// collapses need a state of some weight, and throw no_weight_error() otherwise. A dynamic run throws the
// first fault of its lowest failing shot.
struct Results {
  std::string state_digest;
  Wide weight;
  std::vector<Fixed> amplitudes;
  // Heaviest first, none of weight 0. Among equals, the one whose measured qubits make the lower index.
  std::vector<LikelyOutcome> likely;
  Counts counts;
  Outcomes memory;  // Shot by shot; empty unless asked for.
  std::vector<Expectation> expectations;
};

class Error;
Error no_weight_error();

}  // namespace ketseal
