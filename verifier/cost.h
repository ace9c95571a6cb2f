#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "oplog/job.h"
#include "oplog/oplog.h"
#include "support/error.h"

// What a check costs. Work is counted in amplitudes visited, and all else is priced in those.
namespace ketseal::verifier {

// The least that an op, or a token of a classical expression, counts for. It is far above their real cost,
// so that a limit which lets a large state through still ends a loop over a small one soon.
constexpr uint64_t kStepWork = 1024;
constexpr uint64_t kProbeCaseWork = 8;
constexpr uint64_t kOplogByteWork = 4;

// What the check of one certificate may take.
struct Allowance {
  uint64_t work = UINT64_MAX;
  uint64_t memory = UINT64_MAX;
  unsigned threads = 1;
  std::stop_token stop;  // A request ends the check with a `stopped` error.

  // These throw a limit error and a memory error, and heed `stop`.
  void require_work(double needed) const;
  void require_bytes(double needed) const;
};

// The reference replay, spread over machines. It counts its work as replay() does.
using SpreadReplay = std::function<Results(const Oplog&, const Request&, const Allowance&)>;

Error work_error(uint64_t limit);
void throw_if_stopped(const std::stop_token& stop);

// What is known before a replay. Only a dynamic op-log leaves room between the least and the most.
struct Cost {
  double least_work = 0;
  double most_work = 0;
  double bytes = 0;
};

Cost cost_of(const Oplog& log, const Request& request);

// Of one pass over the state.
uint64_t pass_work(const Header& header);
// Of a classical op.
uint64_t step_work(const Op& op);

}  // namespace ketseal::verifier
