#pragma once

#include <cstdint>
#include <functional>

#include "oplog/oplog.h"

namespace ketseal::conformance {

// What suite_request() needs to repeat a run.
struct Trial {
  Oplog log;
  uint64_t seed = 0;
  uint64_t shots = 0;
};

// Takes away shots, ops, qubits, controls, selectors and registers for as long as the trial still fails.
// `fails` sees only valid op-logs. After `seconds`, the smallest so far is the result.
Trial shrink(Trial trial, const std::function<bool(const Trial&)>& fails, double seconds);

}  // namespace ketseal::conformance
