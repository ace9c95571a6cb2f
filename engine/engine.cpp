#include "engine/engine.h"

#include <algorithm>
#include <map>

#include "engine/branches.h"
#include "engine/leaves.h"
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

  size_t passes() const { return by_flips_.size(); }

  // For each observable, its terms' sums.
  std::vector<std::vector<Wide>> sums(State& state, const std::function<void()>& after_pass) const {
    std::vector<std::vector<Wide>> sums;
    for (const Observable& observable : observables_) sums.emplace_back(observable.terms.size());
    for (const auto& [flips, terms] : by_flips_) {
      const std::vector<Wide> found = state.term_sums(flips, terms.signs);
      for (size_t k = 0; k < found.size(); ++k)
        sums[terms.places[k].first][terms.places[k].second] = found[k];
      after_pass();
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
      : log_(log),
        header_(log.header),
        request_(request),
        options_(options),
        dynamic_(is_dynamic(log)),
        readout_(header_),
        terms_(request.observables, header_),
        outcomes_(readout_.allocate(request.shots)),
        shots_(std::max<uint64_t>(request.shots, 1), ShotStatus::waiting) {
    results_.expectations.resize(request.observables.size());
    if (options.resumed != nullptr) take_finished_shots(*options.resumed);
  }

  Results run(Device& device) {
    Walk walk{.seed = request_.seed,
              .shots = shots_.size(),
              .max_copies = options_.max_copies,
              .at_end = std::bind_front(&Simulation::end_branch, this),
              .pause_work = options_.pause_work,
              .resumed = options_.resumed,
              .load = options_.load};
    if (options_.at_pause) {
      walk.at_pause = [this](const RunningBranch& branch, double done) { pause(branch, done, 0); };
    }
    run_branches(device, log_, walk);
    results_.counts = tally(outcomes_);
    if (request_.memory) results_.memory = std::move(outcomes_);
    return std::move(results_);
  }

 private:
  void take_finished_shots(const Snapshot& snapshot) {
    results_.expectations = snapshot.expectations;
    std::span<const uint64_t> rest = snapshot.outcomes;
    for (size_t shot = 0; shot < request_.shots; ++shot) {
      if (snapshot.shots[shot] != ShotStatus::finished) continue;
      shots_[shot] = ShotStatus::finished;
      std::ranges::copy(rest.first(outcomes_.words), outcomes_[shot].begin());
      rest = rest.subspan(outcomes_.words);
    }
  }

  Snapshot snapshot(const RunningBranch& branch) const {
    Snapshot taken{.cursor = branch.cursor, .shots = shots_, .expectations = results_.expectations};
    for (const uint32_t shot : branch.shots) {
      if (shots_[shot] == ShotStatus::waiting) taken.shots[shot] = ShotStatus::running;
    }
    for (size_t shot = 0; shot < request_.shots; ++shot) {
      if (shots_[shot] == ShotStatus::finished)
        std::ranges::copy(outcomes_[shot], back_inserter(taken.outcomes));
    }
    return taken;
  }

  // In a static run, each pass over the observables counts as one more op.
  void pause(const RunningBranch& branch, double ops_done, size_t passes_done) {
    if (!options_.at_pause) return;
    const auto ops = static_cast<double>(log_.ops.size()), passes = static_cast<double>(terms_.passes());
    if (!dynamic_) {
      done_ = (ops_done * ops + static_cast<double>(passes_done)) / (ops + passes);
    } else if (passes_done == 0) {
      done_ = ops_done;
    }
    options_.at_pause({done_, branch.state, [&] { return snapshot(branch); }});
  }

  // Every pause comes before anything of the branch is counted.
  void end_branch(const RunningBranch& branch) {
    const std::span<const uint32_t> shots = branch.shots;
    const std::unique_ptr<Readings> readings = branch.state.readings(header_, options_.threads);
    if (readings->weight() == 0 && (request_.shots > 0 || !request_.observables.empty()))
      throw no_weight_error();
    if (shots_[shots.front()] == ShotStatus::finished) return describe(branch, *readings);
    size_t passes_done = 0;
    std::vector<std::vector<Wide>> sums = terms_.sums(branch.state, [&] { pause(branch, 1, ++passes_done); });
    if (shots.front() == 0) describe(branch, *readings);
    if (request_.shots > 0) read_out(*readings, branch.cursor, shots);
    for (const uint32_t shot : shots) shots_[shot] = ShotStatus::finished;
    for (size_t k = 0; k < sums.size(); ++k) {
      if (dynamic_) {
        add_shots(results_.expectations[k], request_.observables[k], sums[k], readings->weight(),
                  shots.size());
      } else {
        results_.expectations[k].term_sums = std::move(sums[k]);
      }
    }
  }

  void describe(const RunningBranch& branch, Readings& readings) {
    results_.state_digest = to_hex(readings.digest());
    results_.weight = readings.weight();
    AmplitudeReader reader(branch.state, header_);
    for (const std::string& source_index : request_.amplitudes) {
      const std::optional<uint64_t> index = oplog_index(header_, source_index);
      results_.amplitudes.push_back(index ? reader.at(*index) : Fixed{});
    }
    if (request_.likely > 0)
      list_likely(readings.heaviest(readout_.measured(), request_.likely), branch.cursor);
    if (options_.inspect) options_.inspect(branch.state);
  }

  void list_likely(const std::vector<Marginal>& marginals, const Cursor& cursor) {
    Outcomes outcome = readout_.allocate(1);
    for (const auto& [weight, index] : marginals) {
      readout_.write(outcome[0], cursor.bits, index);
      readout_.append_key(results_.likely.emplace_back(LikelyOutcome{.weight = weight}).key, outcome[0]);
    }
  }

  void read_out(Readings& readings, const Cursor& cursor, std::span<const uint32_t> shots) {
    const std::vector<uint64_t> indices = readout_.measured() != 0
                                              ? readings.draw_indices(request_.seed, shots)
                                              : std::vector<uint64_t>(shots.size());
    parallel_ranges(shots.size(), options_.threads, [&](size_t first, size_t last) {
      for (size_t k = first; k < last; ++k) readout_.write(outcomes_[shots[k]], cursor.bits, indices[k]);
    });
  }

  const Oplog& log_;
  const Header& header_;
  const Request& request_;
  const EngineOptions& options_;
  bool dynamic_;
  Readout readout_;
  TermPlan terms_;
  Outcomes outcomes_;
  std::vector<ShotStatus> shots_;  // Waiting or finished.
  Results results_;
  double done_ = 0;
};

}  // namespace

Results simulate(Device& device, const Oplog& log, const Request& request, const EngineOptions& options) {
  validate(request, log);
  return Simulation(log, request, options).run(device);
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
