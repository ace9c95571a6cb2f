#include "conformance/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "certs/result_json.h"
#include "engine/leaves.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal::conformance {
namespace {

// Nothing, unless the op-log itself is at fault.
std::optional<std::string> fault_name(const Error& error) {
  if (error.kind == ErrorKind::overflow) return "overflow";
  if (error.kind == ErrorKind::input) return error.op ? "division" : "no_weight";
  if (error.kind == ErrorKind::limit && error.op) return "limit";
  return std::nullopt;
}

std::optional<Difference> compare_states(const Answer& first, const Answer& second, uint32_t width,
                                         std::optional<double> tolerance) {
  const auto real = [width](int64_t part) {
    return std::ldexp(static_cast<double>(part), 2 - static_cast<int>(width));
  };
  const auto text = [&](Fixed value) {
    return tolerance ? fmt::format("({}, {})", real(value.re), real(value.im))
                     : fmt::format("({}, {})", value.re, value.im);
  };
  const uint64_t amplitudes = std::min(first.state.size(), second.state.size()) / (width / 4);
  for (uint64_t index = 0; index < amplitudes; ++index) {
    const Fixed a = amplitude_at(first.state, index, width), b = amplitude_at(second.state, index, width);
    if (a == b || (tolerance && std::hypot(real(a.re) - real(b.re), real(a.im) - real(b.im)) <= *tolerance))
      continue;
    return Difference{fmt::format("amplitude {}", index), text(a), text(b), index};
  }
  return std::nullopt;
}

// Half of the terms flip no qubit. The others flip the same ones, and so share a pass.
Observable random_observable(uint32_t qubits, std::mt19937_64& random) {
  Observable observable;
  for (const uint64_t flips : {uint64_t{0}, random()}) {
    for (const double coefficient : {0.5, -1.25, 2.0}) {
      PauliTerm& term = observable.terms.emplace_back(PauliTerm{coefficient});
      const uint64_t signs = random();
      for (uint32_t qubit = 0; qubit < qubits; ++qubit) {
        const bool flipped = (flips & bit(qubit)) != 0, signs_it = (signs & bit(qubit)) != 0;
        if (flipped || signs_it) term.factors.push_back({flipped ? (signs_it ? 'Y' : 'X') : 'Z', qubit});
      }
    }
  }
  return observable;
}

}  // namespace

Request suite_request(const Oplog& log, uint64_t seed, uint64_t shots) {
  if (shots == 0) return {.seed = seed};
  std::mt19937_64 random(seed);
  const auto qubits = static_cast<uint32_t>(std::min<size_t>(log.header.layout.size(), 64));
  return {.seed = seed,
          .shots = shots,
          .memory = true,
          .likely = is_dynamic(log) ? 0U : 3U,
          .amplitudes = {std::to_string(random() & low_bits(qubits))},
          .observables = {random_observable(qubits, random)}};
}

Answer answer_of(const Oplog& log, const Request& request, const std::function<Results()>& run) {
  try {
    const Results results = run();
    Answer answer{.results = record_results(log, request, results)};
    const Readout readout(log.header);
    for (size_t shot = 0; shot < results.memory.size(); ++shot)
      readout.append_key(answer.keys.emplace_back(), results.memory[shot]);
    return answer;
  } catch (const Error& error) {
    const std::optional<std::string> name = fault_name(error);
    if (!name) throw;
    return {.fault = *name, .op = error.op};
  }
}

std::string outcome_of(const Answer& answer) {
  if (answer.fault.empty()) return "a state";
  if (answer.fault == kNoAnswer) return fmt::format("no answer ({})", answer.reason);
  return answer.op ? fmt::format("the fault {} at op {}", answer.fault, *answer.op)
                   : "the fault " + answer.fault;
}

std::optional<Difference> compare(const Answer& first, const Answer& second, uint32_t width,
                                  std::optional<double> tolerance) {
  if (first.fault != second.fault || first.op != second.op || first.fault == kNoAnswer)
    return Difference{"the outcome", outcome_of(first), outcome_of(second)};
  if (auto difference = compare_states(first, second, width, tolerance)) return difference;
  const auto [one, other] = std::ranges::mismatch(first.keys, second.keys);
  if (one != first.keys.end() && other != second.keys.end()) {
    return Difference{fmt::format("shot {}", one - first.keys.begin()), quote_briefly(*one),
                      quote_briefly(*other)};
  }
  if (const auto field = differing_field(first.results, second.results))
    return Difference{field->field, field->first, field->second};
  return std::nullopt;
}

std::string describe(const Difference& difference, std::string_view first, std::string_view second) {
  return fmt::format("{}{} is {} on {}, but {} on {}",
                     difference.op ? fmt::format("after op {}, ", *difference.op) : "", difference.what,
                     difference.first, first, difference.second, second);
}

}  // namespace ketseal::conformance
