#include "mpi/state.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>
#include <numeric>

#include "engine/ranks.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal::mpi {
namespace {

constexpr size_t kShotsAtOnce = size_t{1} << 20;
constexpr size_t kGatesWorthACollapse = 4;

template <class Value>
Value sum_of(const std::vector<Value>& values) {
  return std::accumulate(values.begin(), values.end(), Value{});
}

bool all_hold(const std::vector<bool>& answers) {
  return std::ranges::count(answers, false) == 0;
}

class SpreadState final : public State {
 public:
  explicit SpreadState(Job& job) : job_(job), team_(job.team), number_(job.states_made++) { place_start(); }
  SpreadState(const SpreadState&) = delete;
  SpreadState& operator=(const SpreadState&) = delete;

  ~SpreadState() override {
    try {
      team_.call<&Server::release>(number_);
    } catch (const std::exception&) {
      return;  // The ranks are out of step, and the error that says why is on its way up.
    }
  }

  void start() { team_.call<&Server::start>(number_); }

  void restart() override {
    team_.call<&Shard::restart>(number_);
    place_start();
  }

  void apply(size_t first, size_t last) override {
    for_stages(first, last, std::bind_front(&SpreadState::apply_in, this));
  }

  void apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& pause) override {
    for_stages(first, last, [&](const Stage& stage, size_t from, size_t to) {
      for (const Pass& pass : rank_passes(job_.log, stage, from, to, job_.tiles)) {
        apply_in(stage, pass.first, pass.last);
        relay_signals();
        if (pass.last != last) pause(pass.last);
      }
    });
  }

  void collapse(const Collapse& collapse) override {
    if (!is_local(collapse.qubit)) {
      Positions wanted = positions_;
      std::swap(*std::ranges::find(wanted, job_.shape.local_qubits - 1), wanted[collapse.qubit]);
      job_.traffic.bytes_for_results += move_to(wanted);
    }
    Collapse local = collapse;
    local.qubit = positions_[collapse.qubit];
    team_.call<&Shard::collapse>(number_, local);
    if (collapse.to_zero || !collapse.outcome)
      live_ &= ~bit(collapse.qubit) | low_bits(job_.shape.low_qubits);
  }

  std::vector<Wide> term_sums(uint64_t flips, std::span<const uint64_t> signs) override {
    std::vector<Wide> sums(signs.size());
    if ((flips & ~live_) != 0) return sums;
    const uint64_t placed_flips = placed(flips);
    std::vector<uint64_t> placed_signs;
    for (const uint64_t sign : signs) placed_signs.push_back(placed(sign));
    const auto pair_up = [&] {
      if (placed_flips >> job_.shape.local_qubits == 0) return;
      job_.traffic.bytes_for_results +=
          sum_of(team_.call<&Shard::pair_up>(number_, placed_flips, placed(live_)));
    };
    pair_up();
    for (const std::vector<Wide>& shares : team_.call<&Shard::term_sums>(number_, placed_flips, placed_signs))
      std::ranges::transform(sums, shares, sums.begin(), std::plus());
    pair_up();
    relay_signals();
    return sums;
  }

  std::vector<Wide> leaf_weights() override {
    return in_leaf_order(team_.call<&Shard::leaf_weights>(number_));
  }

  std::vector<Digest> leaf_digests(const Header& /*header*/, unsigned /*threads*/) override {
    return in_leaf_order(team_.call<&Shard::leaf_digests>(number_));
  }

  std::span<const std::byte> read_leaf(uint64_t leaf, std::vector<std::byte>& buffer) override {
    const std::scoped_lock lock(reading_);
    const auto [rank, stored] = place_of_leaf(leaf);
    return buffer = std::move(team_.call_on<&Shard::read_leaf>(rank, number_, stored).front());
  }

  void write_leaf(uint64_t leaf, std::span<const std::byte> bytes) override {
    const auto [rank, stored] = place_of_leaf(leaf);
    team_.call_on<&Shard::write_leaf>(rank, number_, stored, std::vector(bytes.begin(), bytes.end()));
    live_ |= leaf << job_.shape.low_qubits;
  }

  std::unique_ptr<Readings> readings(const Header& /*header*/, unsigned /*threads*/) override {
    return std::make_unique<SpreadReadings>(*this);
  }

  std::unique_ptr<State> copy() override {
    if (!all_hold(team_.call<&Server::has_room_for_copy>())) return nullptr;
    auto twin = std::make_unique<SpreadState>(job_);
    if (!all_hold(team_.call<&Server::copy>(twin->number_, number_))) return nullptr;
    twin->place_like(*this);
    return twin;
  }

  void assign(State& other) override {
    const auto& source = dynamic_cast<const SpreadState&>(other);
    team_.call<&Server::assign>(number_, source.number_);
    place_like(source);
  }

 private:
  class SpreadReadings final : public Readings {
   public:
    explicit SpreadReadings(SpreadState& state) : state_(state), weight_(sum_of(ask<&Shard::weight>())) {}

    Wide weight() const override { return weight_; }
    Digest digest() override { return ask<&Shard::digest>().front(); }

    std::vector<uint64_t> draw_indices(uint64_t seed, std::span<const uint32_t> shots) override {
      std::vector<uint64_t> indices(shots.size());
      for (size_t first = 0; first < shots.size(); first += kShotsAtOnce) {
        const std::span<const uint32_t> some =
            shots.subspan(first, std::min(kShotsAtOnce, shots.size() - first));
        for (const auto& found : ask<&Shard::draw_indices>(seed, std::vector(some.begin(), some.end()))) {
          for (const auto& [place, index] : found) indices[first + place] = index;
        }
      }
      return indices;
    }

    std::vector<Marginal> heaviest(uint64_t measured, uint32_t count) override {
      // If ranks still share outcomes, then only qubits inside a leaf tell a rank's apart, and it lists all.
      const bool apart = state_.number_ranks_by(measured);
      const auto asked = apart ? count : static_cast<uint32_t>(bit(state_.job_.shape.low_qubits));
      std::map<uint64_t, Wide> weights;
      for (const std::vector<Marginal>& found : ask<&Shard::heaviest>(measured, asked)) {
        for (const Marginal& marginal : found) weights[marginal.index] += marginal.weight;
      }
      std::vector<Marginal> marginals;
      for (const auto& [index, weight] : weights) marginals.push_back({weight, index});
      std::stable_sort(marginals.begin(), marginals.end(),
                       [](const Marginal& a, const Marginal& b) { return b.weight < a.weight; });
      marginals.resize(std::min<size_t>(marginals.size(), count));
      return marginals;
    }

   private:
    template <auto kMethod>
    std::vector<typename Signature<decltype(kMethod)>::Result> ask(const auto&... arguments) {
      return state_.team_.call<kMethod>(state_.number_, state_.positions_, arguments...);
    }

    SpreadState& state_;
    Wide weight_;
  };

  // The starting state is the same wherever its qubits stand.
  void place_start() {
    positions_ = job_.stages.front().positions;
    live_ = low_bits(job_.shape.low_qubits);
  }

  void place_like(const SpreadState& other) {
    positions_ = other.positions_;
    live_ = other.live_;
  }

  uint64_t placed(uint64_t qubits) const { return positions_of(qubits, positions_); }
  bool is_local(Qubit qubit) const { return positions_[qubit] < job_.shape.local_qubits; }

  // Its rank, and its number in that rank's shard.
  std::pair<unsigned, uint64_t> place_of_leaf(uint64_t leaf) const {
    const unsigned local_qubits = job_.shape.local_qubits, leaf_qubits = job_.shape.low_qubits;
    const uint64_t index = placed(leaf << leaf_qubits);
    return {static_cast<unsigned>(index >> local_qubits), (index & low_bits(local_qubits)) >> leaf_qubits};
  }

  template <class Value>
  std::vector<Value> in_leaf_order(const std::vector<std::vector<Value>>& by_rank) const {
    std::vector<Value> values(job_.log.header.leaves());
    for (uint64_t leaf = 0; leaf < values.size(); ++leaf) {
      const auto [rank, stored] = place_of_leaf(leaf);
      values[leaf] = by_rank[rank][stored];
    }
    return values;
  }

  // Calls visit(stage, from, to) for the pieces of the range that lie in one stage each.
  template <class Visit>
  void for_stages(size_t first, size_t last, const Visit& visit) {
    auto stage = std::ranges::upper_bound(job_.stages, first, {}, &Stage::last);
    for (; first < last; first = (stage++)->last) visit(*stage, first, std::min(last, stage->last));
  }

  void enter(const Stage& stage, size_t next_op) {
    const uint64_t was_live = placed(live_);
    job_.traffic.bytes_for_gates += move_to(stage.positions);
    // A qubit that is still 0 may have taken the place of a live one. Collapsing it to 0 changes nothing, but
    // lets the devices skip half of the shard until a gate wakes it.
    uint64_t asleep = stage.local & ~live_ & gather(was_live, positions_);
    for (size_t op = next_op; asleep != 0 && op < std::min(next_op + kGatesWorthACollapse, stage.last); ++op)
      asleep &= ~targets_of(job_.log.ops[op]);
    for (; asleep != 0; asleep &= asleep - 1) collapse({.qubit = lowest_bit(asleep)});
  }

  void apply_in(const Stage& stage, size_t first, size_t last) {
    enter(stage, first);
    std::optional<uint64_t> lowest;
    for (const std::optional<uint64_t>& op : team_.call<&Shard::apply>(number_, first, last, placed(live_))) {
      if (op && (!lowest || op < lowest)) lowest = op;
    }
    if (lowest) throw overflow_error(*lowest);
    for (size_t op = first; op < last; ++op) live_ |= targets_of(job_.log.ops[op]);
  }

  // Gives the bytes sent. From one stage to the next is one round, since those exchanges share no position.
  uint64_t move_to(const Positions& wanted) {
    uint64_t sent = 0;
    while (positions_ != wanted) {
      const uint64_t live = placed(live_);
      std::vector<Exchange> round;
      uint64_t used = 0;
      for (const Exchange& exchange : exchanges_between(positions_, wanted)) {
        const uint64_t both = bit(exchange.low) | bit(exchange.high);
        if ((used & both) != 0) break;
        used |= both;
        round.push_back(exchange);
        std::iter_swap(std::ranges::find(positions_, exchange.low),
                       std::ranges::find(positions_, exchange.high));
      }
      sent += sum_of(team_.call<&Shard::exchange>(number_, round, live));
    }
    return sent;
  }

  // Moves measured qubits to the positions that number ranks, so that no two ranks have weight in one
  // outcome. False if too few of them can move.
  bool number_ranks_by(uint64_t measured) {
    uint64_t arriving = 0, leaving = 0;
    for (Qubit qubit = job_.shape.low_qubits; qubit < job_.shape.qubits; ++qubit) {
      arriving |= is_local(qubit) ? 0 : live_ & ~measured & bit(qubit);
      leaving |= is_local(qubit) ? measured & bit(qubit) : 0;
    }
    Positions wanted = positions_;
    for (; arriving != 0 && leaving != 0; arriving &= arriving - 1, leaving &= leaving - 1)
      std::swap(wanted[lowest_bit(arriving)], wanted[lowest_bit(leaving)]);
    job_.traffic.bytes_for_results += move_to(wanted);
    return arriving == 0;
  }

  // A signal that reached only another rank stops the run as if it had come here.
  void relay_signals() {
    if (!job_.stops_gently) return;
    const std::vector<int> signals = team_.call_everyone<&Server::caught_signal>();
    if (const int signal = std::ranges::max(signals); signals.front() != signal)
      static_cast<void>(std::raise(signal));
  }

  Job& job_;
  Team& team_;
  uint64_t number_;
  Positions positions_;
  uint64_t live_ = 0;  // Amplitudes are 0 unless their index lies within these qubits.
  std::mutex reading_;
};

}  // namespace

std::unique_ptr<State> start_state(Job& job) {
  const Header& header = job.log.header;
  // Every rank looks before any allocates.
  job.team.call<&Server::require_room>(header.state_bytes() / job.team.size(), job.checkpoint_bytes,
                                       job.team.size(),
                                       fmt::format("{} qubits at width {}", header.qubits, header.width));
  auto state = std::make_unique<SpreadState>(job);
  state->start();
  return state;
}

}  // namespace ketseal::mpi
