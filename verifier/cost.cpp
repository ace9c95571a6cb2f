#include "verifier/cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "certs/run_statement.h"
#include "oplog/bound.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"
#include "verifier/measurement.h"

namespace ketseal::verifier {
namespace {

constexpr auto kSamplerStride = static_cast<double>(Sampler<int32_t>::kStride);

double size_of(const auto& list) {
  return static_cast<double>(list.size());
}

double key_length(const Header& header) {
  return header.registers.empty() ? size_of(header.layout)
                                  : header.register_bits() + size_of(header.registers);
}

// What is spent once, however the shots branch.
double reading_work(const Header& header, const Request& request) {
  double work = static_cast<double>(request.shots) * (kSamplerStride + key_length(header));
  work += request.likely * key_length(header);
  // Turning decimal digits into bits takes quadratic time.
  for (const std::string& index : request.amplitudes) work += size_of(index) * (size_of(index) / 16 + 1);
  return work;
}

double bytes_needed(const Oplog& log, const Request& request) {
  const Header& header = log.header;
  const auto shots = static_cast<double>(request.shots);
  const double amplitudes = std::ldexp(1, static_cast<int>(header.qubits));
  double bytes = amplitudes * (header.amplitude_bytes() + sizeof(Wide) / kSamplerStride);
  bytes += shots * (48 + header.register_bits() / 4.0);
  // Keys are copied several times on their way to a comparison.
  const double outcomes = is_dynamic(log) ? shots : std::min(shots, amplitudes);
  bytes += 8 * key_length(header) * (std::min<double>(outcomes, kListedCounts) + request.likely);
  for (const Op& op : log.ops) {
    const auto* gate = std::get_if<Gate>(&op);
    bytes += 2 * sizeof(Op) + (gate != nullptr ? size_of(gate->entries) * sizeof(Fixed) : 0);
  }
  return bytes;
}

}  // namespace

Error work_error(uint64_t limit) {
  return {ErrorKind::limit,
          fmt::format("the replay needs more work than the limit of {} amplitudes visited", limit)};
}

void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::stopped, "the check was stopped");
}

void Allowance::require_work(double needed) const {
  throw_if_stopped(stop);
  if (needed > static_cast<double>(work)) throw work_error(work);
}

void Allowance::require_bytes(double needed) const {
  throw_if_stopped(stop);
  if (needed <= static_cast<double>(memory)) return;
  throw Error(ErrorKind::memory,
              fmt::format("the check needs {}, and the limit on memory leaves it {}", format_bytes(needed),
                          format_bytes(static_cast<double>(memory))));
}

uint64_t pass_work(const Header& header) {
  return std::max(bit(header.qubits), kStepWork);
}

uint64_t step_work(const Op& op) {
  if (const auto* set = std::get_if<Set>(&op)) return kStepWork * set->value.size();
  if (const auto* branch = std::get_if<If>(&op)) return kStepWork * branch->test.size();
  return kStepWork;
}

Cost cost_of(const Oplog& log, const Request& request) {
  const auto pass = static_cast<double>(pass_work(log.header));
  PathCost path, collapses;
  path.add((request.shots > 0 ? 3 : 1) * pass + log.header.bits() / 64.0);  // To start, and to sample.
  for (const Op& op : log.ops) {
    const bool collapse = std::holds_alternative<Measure>(op) || std::holds_alternative<Reset>(op);
    path.add(collapse                           ? 3 * pass
             : std::holds_alternative<Gate>(op) ? pass
                                                : static_cast<double>(step_work(op)));
    path.pass(op);
    collapses.add(collapse ? 1 : 0);
    collapses.pass(op);
  }
  double observing = 0;
  for (const Observable& observable : request.observables) {
    for (const PauliTerm& term : observable.terms) observing += pass + size_of(term.factors);
  }

  const double shots = std::max(static_cast<double>(request.shots), 1.0);
  const double branches = std::min(shots, std::exp2(collapses.total()));
  const double reading = reading_work(log.header, request);
  const double most = reading + branches * (path.total() + observing) + shots * collapses.total();
  return {is_dynamic(log) ? reading + pass + observing : most, most, bytes_needed(log, request)};
}

}  // namespace ketseal::verifier
