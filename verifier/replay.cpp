#include "verifier/replay.h"

#include <fmt/core.h>

#include <exception>
#include <map>
#include <numeric>

#include "oplog/draws.h"
#include "oplog/flow.h"
#include "support/error.h"
#include "support/memory.h"
#include "verifier/cost.h"
#include "verifier/gates.h"
#include "verifier/measurement.h"
#include "verifier/state.h"

namespace ketseal::verifier {
namespace {

// Shots that are known to agree in their first `agreed_draws` outcomes, and so can share one replay.
struct Group {
  std::vector<uint32_t> shots;  // In rising order. The first is the leader.
  uint32_t agreed_draws = 0;
};

// What all threads share. Each writes the outcomes of its own shots, and the one with shot 0 the results.
struct Job {
  const Oplog& log;
  const Request& request;
  bool dynamic;
  uint64_t max_work;
  std::stop_token stop;
  const Peers& peers;
  Flow flow;
  Readout readout;
  Outcomes outcomes;
  Results results;
};

// Replays a range of shots. Each group is replayed from the start along the path of its leader, and hands on
// the shots that part from it as new groups. The lowest leader goes first, so the first fault that is met is
// that of the lowest failing shot.
template <class Part>
class Replayer {
 public:
  Replayer(Job& job, unsigned threads, double allowed_work)
      : job_(job),
        state_{.threads = threads, .peers = job.peers},
        allowed_work_(allowed_work),
        expectations_(job.request.observables.size()) {}

  std::vector<Expectation> run(uint32_t first_shot, uint32_t last_shot) {
    std::vector<uint32_t>& shots = waiting_[first_shot].shots;
    shots.resize(last_shot - first_shot);
    std::iota(shots.begin(), shots.end(), first_shot);
    while (!waiting_.empty()) {
      Group group = std::move(waiting_.extract(waiting_.begin()).mapped());
      const Cursor end = run_ops(group);
      if (group.shots.front() == 0) describe_state(end);
      if (job_.request.shots == 0 && job_.request.observables.empty()) continue;
      const Wide weight = total_weight(state_);
      if (weight == 0) throw no_weight_error();
      if (job_.request.shots > 0) read_out(group, end);
      observe(group, weight);
    }
    return expectations_;
  }

 private:
  Cursor run_ops(Group& group) {
    const std::vector<Op>& ops = job_.log.ops;
    spend(1, job_.log.header.bits() / 64);
    state_.restart(job_.log.header.qubits);
    Cursor cursor = job_.flow.start();
    for (advance(cursor); cursor.op < ops.size(); advance(cursor)) {
      if (!std::holds_alternative<Gate>(ops[cursor.op])) {
        job_.flow.pass_collapse(cursor, measure(group, cursor));
        continue;
      }
      const size_t first = cursor.op;
      job_.flow.pass_gates(cursor);
      spend(cursor.op - first);
      for (size_t op = first; op < cursor.op; ++op) {
        throw_if_stopped(job_.stop);
        if (!apply_gate(state_, std::get<Gate>(ops[op]))) throw overflow_error(op);
      }
    }
    return cursor;
  }

  void advance(Cursor& cursor) {
    for (size_t op = cursor.op; job_.flow.step(cursor); op = cursor.op) spend(0, step_work(job_.log.ops[op]));
  }

  // Collapses the state to the leader's outcome of the measurement or reset at the cursor.
  bool measure(Group& group, const Cursor& cursor) {
    const Op& op = job_.log.ops[cursor.op];
    const Qubit qubit = collapsed_qubit(op);
    spend(3);
    const std::array<Wide, 2> weights = outcome_weights(state_, qubit);
    const Wide total = weights[0] + weights[1];
    if (total == 0) throw no_weight_error();
    const auto outcome_of = [&](uint32_t shot) {
      return threshold(draw(job_.request.seed, shot, cursor.draws, Purpose::collapse), total) >= weights[0];
    };
    const bool outcome = outcome_of(group.shots.front());

    if (cursor.draws >= group.agreed_draws && weights[outcome ? 0 : 1] > 0) {
      spend(0, group.shots.size());
      Group parting = {.agreed_draws = cursor.draws + 1};
      std::vector<uint32_t> staying;
      for (const uint32_t shot : group.shots)
        (outcome_of(shot) == outcome ? staying : parting.shots).push_back(shot);
      group.shots = std::move(staying);
      if (!parting.shots.empty()) {
        const uint32_t leader = parting.shots.front();
        waiting_[leader] = std::move(parting);
      }
    }
    const unsigned shift = collapse_shift(weights[outcome ? 1 : 0], job_.log.header.width);
    collapse(state_, qubit, outcome, shift, outcome && std::holds_alternative<Measure>(op));
    return outcome;
  }

  void describe_state(const Cursor& end) {
    Results& results = job_.results;
    results.state_digest = state_digest(state_);
    results.weight = total_weight(state_);
    for (const std::string& source_index : job_.request.amplitudes) {
      const std::optional<uint64_t> index = oplog_index(job_.log.header, source_index);
      const Amplitude<Part> amplitude = index ? amplitude_at(state_, *index) : Amplitude<Part>();
      results.amplitudes.push_back({amplitude.re, amplitude.im});
    }
    if (job_.request.likely == 0) return;
    Outcomes outcome = job_.readout.allocate(1);
    for (const Marginal& marginal : heaviest(state_, job_.readout.measured(), job_.request.likely)) {
      job_.readout.write(outcome[0], end.bits, marginal.index);
      results.likely.push_back({.weight = marginal.weight});
      job_.readout.append_key(results.likely.back().key, outcome[0]);
    }
  }

  void read_out(const Group& group, const Cursor& end) {
    spend(2, group.shots.size() * Sampler<Part>::kStride);
    const Sampler<Part> sampler(state_);
    std::vector<uint64_t> indices(group.shots.size());
    in_chunks(indices.size(), state_.threads, [&](uint64_t first, uint64_t last) {
      for (uint64_t k = first; k < last; ++k)
        indices[k] = sampler.index_for(draw(job_.request.seed, group.shots[k], 0, Purpose::readout));
    });
    state_.peers.add_up(std::span(indices));
    in_chunks(indices.size(), state_.threads, [&](uint64_t first, uint64_t last) {
      for (uint64_t k = first; k < last; ++k)
        job_.readout.write(job_.outcomes[group.shots[k]], end.bits, indices[k]);
    });
  }

  void observe(const Group& group, const Wide& weight) {
    for (size_t k = 0; k < expectations_.size(); ++k) {
      const Observable& observable = job_.request.observables[k];
      std::vector<Wide> sums;
      for (const PauliTerm& term : observable.terms) {
        spend(1, term.factors.size());
        const std::optional<PauliString> string = place(term, job_.log.header);
        sums.push_back(string ? term_sum(state_, *string) : Wide());
      }
      if (job_.dynamic) {
        add_shots(expectations_[k], observable, sums, weight, group.shots.size());
      } else {
        expectations_[k].term_sums = std::move(sums);
      }
    }
  }

  // Accounts for passes over the state, and for steps that each cost about as much as one amplitude.
  void spend(uint64_t passes, uint64_t steps = 0) {
    throw_if_stopped(job_.stop);
    allowed_work_ -= static_cast<double>(passes) * static_cast<double>(pass_work(job_.log.header)) +
                     static_cast<double>(steps);
    if (allowed_work_ < 0) throw work_error(job_.max_work);
  }

  Job& job_;
  State<Part> state_;
  double allowed_work_;
  std::map<uint32_t, Group> waiting_;  // By leader.
  std::vector<Expectation> expectations_;
};

// Threads share the work on a large state. On a small one that branches, each takes a range of the shots.
template <class Part>
void replay_shots(Job& job, unsigned threads) {
  const uint64_t shots = std::max<uint64_t>(job.request.shots, 1);
  const bool by_shots = job.dynamic && job.peers.count == 1 && bit(job.log.header.qubits) <= kChunk;
  const uint64_t ranges = by_shots ? std::clamp<uint64_t>(threads, 1, shots) : 1;

  std::vector<std::vector<Expectation>> expectations(ranges);
  std::vector<std::exception_ptr> faults(ranges);
  parallel_for(ranges, threads, [&](uint64_t range, unsigned) {
    const auto start_of = [&](uint64_t k) { return static_cast<uint32_t>(shots * k / ranges); };
    try {
      Replayer<Part> replayer(job, by_shots ? 1 : threads,
                              static_cast<double>(job.max_work) / static_cast<double>(ranges));
      expectations[range] = replayer.run(start_of(range), start_of(range + 1));
    } catch (const Error&) {
      faults[range] = std::current_exception();
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }

  std::vector<Expectation>& totals = job.results.expectations = expectations.front();
  for (uint64_t range = 1; range < ranges; ++range) {
    for (size_t k = 0; k < totals.size(); ++k) {
      totals[k].sum += expectations[range][k].sum;
      totals[k].sum_of_squares += expectations[range][k].sum_of_squares;
    }
  }
}

}  // namespace

uint64_t slice_bytes(const Header& header, const Request& request, uint64_t peers) {
  const uint64_t sampler_bytes =
      request.shots > 0 ? bit(header.qubits) / Sampler<int32_t>::kStride * sizeof(Wide) : 0;
  return (header.state_bytes() + sampler_bytes) / peers;
}

Results replay(const Oplog& log, const Request& request, unsigned threads, uint64_t max_work,
               const std::stop_token& stop, const Peers& peers) {
  validate(request, log);
  const Header& header = log.header;
  Job job = {log, request, is_dynamic(log), max_work, stop, peers, Flow(log), Readout(header)};
  job.outcomes = job.readout.allocate(request.shots);
  require_memory(static_cast<double>(slice_bytes(header, request, peers.count)),
                 fmt::format("a state of {} qubits", header.qubits));

  if (header.width == 32) {
    replay_shots<int32_t>(job, threads);
  } else {
    replay_shots<int64_t>(job, threads);
  }
  job.results.counts = tally(job.outcomes);
  if (request.memory) job.results.memory = std::move(job.outcomes);
  return std::move(job.results);
}

std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) {
  std::vector<Int128> answers;
  answers.reserve(cases.size());
  for (const auto& [a, b] : cases) {
    switch (routine) {
      case Routine::mul_wide: answers.push_back(Int128{a} * b); break;
      case Routine::fx64:
      case Routine::fx64_fused:
      case Routine::fx64_single:
        answers.push_back(fx(static_cast<int32_t>(a), static_cast<int32_t>(b)));
        break;
      case Routine::fx128: answers.push_back(fx(a, b)); break;
    }
  }
  return answers;
}

}  // namespace ketseal::verifier
