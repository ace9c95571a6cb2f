#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

#include "engine/engine.h"
#include "support/bits.h"
#include "support/error.h"
#include "verifier/replay.h"

// Holding a device against the verifier's replay.
namespace ketseal::testing {

// All that a run gave, or the fault that it threw, as text that a failed check can show.
template <class Run>
std::string transcript(const Run& run) {
  try {
    const Results results = run();
    std::string text = fmt::format("digest {} weight {}", results.state_digest, to_decimal(results.weight));
    for (const Fixed& amplitude : results.amplitudes)
      text += fmt::format(" ({},{})", amplitude.re, amplitude.im);
    for (const LikelyOutcome& likely : results.likely)
      text += fmt::format(" {}:{}", likely.key, to_decimal(likely.weight));
    for (const auto* numbers : {&results.counts.outcomes.data, &results.counts.shots, &results.memory.data}) {
      for (const uint64_t number : *numbers) text += fmt::format(" {}", number);
    }
    for (const Expectation& expectation : results.expectations) {
      for (const Wide& sum : expectation.term_sums) text += " " + to_decimal(sum);
      text += fmt::format(" {}/{}", to_decimal(expectation.sum), to_decimal(expectation.sum_of_squares));
    }
    return text;
  } catch (const Error& error) {
    return fmt::format("{} at op {}", name_of(error.kind), error.op ? std::to_string(*error.op) : "none");
  }
}

// Asks for every kind of result.
inline Request full_request(const Oplog& log, uint64_t seed, uint64_t shots) {
  std::mt19937_64 random(seed);
  const uint32_t qubits = log.header.qubits;
  Request request{.seed = random(), .shots = shots, .memory = true, .likely = is_dynamic(log) ? 0U : 5U};
  request.amplitudes = {"0", std::to_string(random() & low_bits(qubits))};
  request.observables.resize(2);
  for (size_t k = 0; k < 9; ++k) {
    PauliTerm term{.coefficient = 0.25 * static_cast<double>(k) - 1.125};
    // The same flips come in threes, with other signs.
    const uint64_t flips = k < 3 ? 0 : std::mt19937_64(seed + k / 3)(), signs = random();
    for (uint32_t qubit = 0; qubit < qubits; ++qubit) {
      const char axis = "IXZY"[(flips >> qubit & 1) + 2 * (signs >> qubit & 1)];
      if (axis != 'I') term.factors.push_back({axis, qubit});
    }
    request.observables[k % 2].terms.push_back(term);
  }
  return request;
}

inline std::string replayed(const Oplog& log, const Request& request) {
  return transcript([&] { return verifier::replay(log, request, 1); });
}

inline std::string simulated(Device& device, const Oplog& log, const Request& request,
                             const EngineOptions& options = {}) {
  return transcript([&] { return simulate(device, log, request, options); });
}

}  // namespace ketseal::testing
