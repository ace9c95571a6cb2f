#include "engine/engine.h"

#include <algorithm>
#include <map>

#include "engine/branches.h"
#include "engine/leaves.h"
#include "engine/sampling.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

// The terms of all observables, sorted so that those which flip the same qubits share a pass.
class TermPlan {
 public:
  TermPlan(const std::vector<Observable>& observables, const Header& header) : observables_(observables) {
    for (size_t number = 0; number < observables.size(); ++number) {
      for (size_t term = 0; term < observables[number].terms.size(); ++term) {
        if (const std::optional<PauliString> string = place(observables[number].terms[term], header)) {
          by_flips_[string->flips].signs.push_back(string->signs);
          by_flips_[string->flips].places.emplace_back(number, term);
        }
      }
    }
  }

  // For each observable, its terms' sums.
  std::vector<std::vector<Wide>> sums(State& state) const {
    std::vector<std::vector<Wide>> sums;
    for (const Observable& observable : observables_) sums.emplace_back(observable.terms.size());
    for (const auto& [flips, terms] : by_flips_) {
      const std::vector<Wide> found = state.term_sums(flips, terms.signs);
      for (size_t k = 0; k < found.size(); ++k)
        sums[terms.places[k].first][terms.places[k].second] = found[k];
    }
    return sums;
  }

 private:
  struct Terms {
    std::vector<uint64_t> signs;
    std::vector<std::pair<size_t, size_t>> places;
  };
  const std::vector<Observable>& observables_;
  std::map<uint64_t, Terms> by_flips_;
};

// Reads amplitudes one by one, fetching a leaf only when the index leaves it.
class AmplitudeReader {
 public:
  AmplitudeReader(State& state, const Header& header) : state_(state), header_(header) {}

  Fixed at(uint64_t index) {
    if (const uint64_t leaf = index >> header_.leaf_qubits(); leaf != leaf_) {
      bytes_ = state_.read_leaf(leaf, buffer_);
      leaf_ = leaf;
    }
    return amplitude_at(bytes_, index & low_bits(header_.leaf_qubits()), header_.width);
  }

 private:
  State& state_;
  const Header& header_;
  uint64_t leaf_ = UINT64_MAX;
  std::vector<std::byte> buffer_;
  std::span<const std::byte> bytes_;
};

class Simulation {
 public:
  Simulation(const Oplog& log, const Request& request, const EngineOptions& options)
      : header_(log.header),
        request_(request),
        options_(options),
        dynamic_(is_dynamic(log)),
        readout_(header_),
        terms_(request.observables, header_),
        outcomes_(readout_.allocate(request.shots)) {
    results_.expectations.resize(request.observables.size());
  }

  void end_branch(State& state, const Cursor& cursor, std::span<const uint32_t> shots) {
    const WeighedState weighed = weigh(state, header_);
    if (weighed.total() == 0 && (request_.shots > 0 || !request_.observables.empty()))
      throw no_weight_error();
    if (shots.front() == 0) describe(weighed, cursor);
    if (request_.shots > 0) read_out(weighed, cursor, shots);
    std::vector<std::vector<Wide>> sums = terms_.sums(state);
    for (size_t k = 0; k < sums.size(); ++k) {
      if (dynamic_) {
        add_shots(results_.expectations[k], request_.observables[k], sums[k], weighed.total(), shots.size());
      } else {
        results_.expectations[k].term_sums = std::move(sums[k]);
      }
    }
  }

  Results finish() {
    results_.counts = tally(outcomes_);
    if (request_.memory) results_.memory = std::move(outcomes_);
    return std::move(results_);
  }

 private:
  void describe(const WeighedState& weighed, const Cursor& cursor) {
    results_.state_digest = to_hex(tree_root(weighed.state.leaf_digests(header_, options_.threads)));
    results_.weight = weighed.total();
    AmplitudeReader reader(weighed.state, header_);
    for (const std::string& source_index : request_.amplitudes) {
      const std::optional<uint64_t> index = oplog_index(header_, source_index);
      results_.amplitudes.push_back(index ? reader.at(*index) : Fixed{});
    }
    if (request_.likely > 0)
      results_.likely = likely_outcomes(weighed, cursor.bits, request_.likely, options_.threads);
    if (options_.inspect) options_.inspect(weighed.state);
  }

  void read_out(const WeighedState& weighed, const Cursor& cursor, std::span<const uint32_t> shots) {
    const std::vector<uint64_t> indices = readout_.measured() != 0
                                              ? draw_indices(weighed, request_.seed, shots, options_.threads)
                                              : std::vector<uint64_t>(shots.size());
    parallel_ranges(shots.size(), options_.threads, [&](size_t first, size_t last) {
      for (size_t k = first; k < last; ++k) readout_.write(outcomes_[shots[k]], cursor.bits, indices[k]);
    });
  }

  const Header& header_;
  const Request& request_;
  const EngineOptions& options_;
  bool dynamic_;
  Readout readout_;
  TermPlan terms_;
  Outcomes outcomes_;
  Results results_;
};

}  // namespace

Results simulate(Device& device, const Oplog& log, const Request& request, const EngineOptions& options) {
  validate(request, log);
  Simulation simulation(log, request, options);
  run_branches(device, log, request.seed, std::max<uint64_t>(request.shots, 1), options.max_copies,
               std::bind_front(&Simulation::end_branch, &simulation));
  return simulation.finish();
}

std::vector<ProbeResult> probe(Device& device, uint32_t width, uint64_t seed, uint64_t seeded_cases) {
  std::vector<ProbeResult> results;
  for (const Routine routine : device.routines(width)) {
    results.push_back(run_probe({routine, seed, seeded_cases}, std::bind_front(&Device::answer, &device)));
  }
  return results;
}

void read_in_source_order(State& state, const Header& header,
                          const std::function<void(std::span<const Fixed>)>& visit) {
  const auto source_qubits = static_cast<unsigned>(header.layout.size());
  const unsigned piece_qubits = std::min(source_qubits, 20U);
  uint64_t idle = 0, piece_bits = 0;
  std::vector<uint32_t> source_of(header.qubits);
  for (uint32_t source = 0; source < source_qubits; ++source) {
    if (const std::optional<Qubit>& qubit = header.layout[source]) {
      source_of[*qubit] = source;
      if (source < piece_qubits) piece_bits |= bit(*qubit);
    } else {
      idle |= bit(source);
    }
  }
  // Each piece is filled in op-log order, so that it reads each leaf once whatever the layout.
  std::vector<uint32_t> places = {0};
  for (uint64_t rest = piece_bits; rest != 0; rest &= rest - 1) {
    for (size_t k = 0, known = places.size(); k < known; ++k)
      places.push_back(places[k] | 1U << source_of[lowest_bit(rest)]);
  }
  AmplitudeReader reader(state, header);
  std::vector<Fixed> piece;
  for (uint64_t first = 0; first < bit(source_qubits); first += piece.size()) {
    piece.assign(bit(piece_qubits), Fixed{});
    if ((first & idle) == 0) {
      const uint64_t base = gather(first, source_of);
      uint64_t rest = 0;
      for (const uint32_t place : places) {
        piece[place] = reader.at(base | rest);
        rest = next_subset(rest, piece_bits);
      }
    }
    visit(piece);
  }
}

}  // namespace ketseal
