#include "engine/branches.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "oplog/draws.h"
#include "oplog/job.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal {
namespace {

struct Branch {
  std::span<uint32_t> shots;
  // With no copy of the state, the branch starts from the first op.
  std::unique_ptr<State> state;
  Cursor cursor;
  Collapse collapse;  // Still to be done to the copy.
};

// Whether the error belongs to the shots that met it, so that the others still have to run.
bool is_fault_of_shots(const Error& error) {
  return error.kind == ErrorKind::overflow || error.kind == ErrorKind::input ||
         error.kind == ErrorKind::limit;
}

class BranchWalk {
 public:
  BranchWalk(Device& device, const Oplog& log, const Walk& walk)
      : log_(log), flow_(log), walk_(walk), copies_left_(walk.max_copies), state_(device.start(log)) {
    if (walk.resumed != nullptr) {
      resume(*walk.resumed);
      return;
    }
    numbers_.resize(walk.shots);
    std::iota(numbers_.begin(), numbers_.end(), 0);
    shots_ = numbers_;
    cursor_ = flow_.start();
  }

  void run() {
    std::optional<Error> fault;
    uint32_t failing_shot = UINT32_MAX;
    do {
      try {
        run_to_end();
        walk_.at_end({*state_, cursor_, shots_});
      } catch (const Error& error) {
        if (!is_fault_of_shots(error)) throw;
        if (shots_.front() < failing_shot) fault = error;
        failing_shot = std::min(failing_shot, shots_.front());
      }
    } while (resume_branch_below(failing_shot));
    if (fault) throw Error(*fault);
  }

 private:
  void resume(const Snapshot& snapshot) {
    numbers_.reserve(snapshot.shots.size());  // So that spans of it stay valid.
    const auto gather = [&](ShotStatus status, size_t below) {
      const size_t first = numbers_.size();
      for (uint32_t shot = 0; shot < below; ++shot) {
        if (snapshot.shots[shot] == status) numbers_.push_back(shot);
      }
      return std::span(numbers_).subspan(first);
    };
    shots_ = gather(ShotStatus::running, walk_.shots);
    std::span<uint32_t> replayed = gather(ShotStatus::finished, 1);
    if (shots_.empty()) std::swap(shots_, replayed);
    for (const std::span<uint32_t> shots : {replayed, gather(ShotStatus::waiting, walk_.shots)}) {
      if (!shots.empty()) waiting_.push_back({shots});
    }
    cursor_ = snapshot.cursor;
    walk_.load(*state_);
  }

  void run_to_end() {
    for (flow_.advance(cursor_); cursor_.op < log_.ops.size(); flow_.advance(cursor_)) {
      if (std::holds_alternative<Gate>(log_.ops[cursor_.op])) {
        run_gates();
      } else {
        measure();
        if (pause_is_due(1)) pause(cursor_);
      }
    }
  }

  void run_gates() {
    size_t reached = cursor_.op;
    flow_.pass_gates(cursor_);
    const auto reach = [&](size_t next) {
      if (!pause_is_due(next - std::exchange(reached, next))) return;
      Cursor within = cursor_;
      within.steps -= within.op - next;
      within.op = next;
      pause(within);
    };
    if (!walk_.at_pause) return state_->apply(reached, cursor_.op);
    state_->apply_pausing(reached, cursor_.op, reach);
    reach(cursor_.op);
  }

  bool pause_is_due(size_t ops_run) {
    constexpr double kWorkOfAnyOp = 512;
    if (!walk_.at_pause) return false;
    work_ += static_cast<double>(ops_run) * (static_cast<double>(bit(log_.header.qubits)) + kWorkOfAnyOp);
    return work_ >= static_cast<double>(walk_.pause_work);
  }

  void pause(const Cursor& cursor) {
    work_ = 0;
    uint64_t ops_left = shots_.size() * (log_.ops.size() - cursor.op);
    for (const Branch& branch : waiting_) {
      ops_left += branch.shots.size() * (log_.ops.size() - (branch.state ? branch.cursor.op : 0));
    }
    const double share_left =
        static_cast<double>(ops_left) / static_cast<double>(walk_.shots * log_.ops.size());
    walk_.at_pause({*state_, cursor, shots_}, 1 - share_left);
  }

  void measure() {
    const Op& op = log_.ops[cursor_.op];
    const Qubit qubit = collapsed_qubit(op);
    const std::vector<Wide> sums = state_->term_sums(0, std::array{uint64_t{0}, bit(qubit)});
    const Wide& total = sums[0];
    if (total == 0) throw no_weight_error();
    const std::array weights = {(total + sums[1]) >> 1, (total - sums[1]) >> 1};
    const auto collapse_to = [&](bool outcome) {
      return Collapse{qubit, outcome, collapse_shift(weights.at(outcome ? 1 : 0), log_.header.width),
                      std::holds_alternative<Reset>(op)};
    };

    const size_t zeros = weights[0] == 0   ? 0
                         : weights[1] == 0 ? shots_.size()
                                           : sort_by_outcome(weights[0], total);
    const std::array sides = {shots_.first(zeros), shots_.subspan(zeros)};
    // Going on with the smaller side keeps the number of waiting copies logarithmic.
    const bool outcome = sides[0].empty() || (!sides[1].empty() && sides[1].size() < sides[0].size());
    Cursor after = cursor_;
    flow_.pass_collapse(after, outcome);
    if (const std::span<uint32_t> others = sides.at(outcome ? 0 : 1); !others.empty()) {
      flow_.pass_collapse(cursor_, !outcome);
      waiting_.push_back({others, copy_of_state(), std::move(cursor_), collapse_to(!outcome)});
    }
    shots_ = sides.at(outcome ? 1 : 0);
    cursor_ = std::move(after);
    state_->collapse(collapse_to(outcome));
  }

  // Puts the shots that draw 0 first, each side still in rising order, and gives their number.
  size_t sort_by_outcome(const Wide& weight_of_zero, const Wide& total) {
    scratch_.resize(std::max(scratch_.size(), shots_.size()));
    work_ += static_cast<double>(shots_.size());
    size_t zeros = 0, ones = 0;
    for (const uint32_t shot : shots_) {
      const bool zero =
          threshold(draw(walk_.seed, shot, cursor_.draws, Purpose::collapse), total) < weight_of_zero;
      shots_[zeros] = scratch_[ones] = shot;
      zeros += zero ? 1 : 0;
      ones += zero ? 0 : 1;
    }
    std::copy_n(scratch_.begin(), ones, shots_.subspan(zeros).begin());
    return zeros;
  }

  std::unique_ptr<State> copy_of_state() {
    if (spares_.empty()) {
      std::unique_ptr<State> copy = copies_left_ > 0 ? state_->copy() : nullptr;
      copies_left_ = copy ? copies_left_ - 1 : 0;
      return copy;
    }
    std::unique_ptr<State> spare = std::move(spares_.back());
    spares_.pop_back();
    spare->assign(*state_);
    return spare;
  }

  // A branch above a shot that has failed cannot change which fault is reported.
  bool resume_branch_below(uint32_t failing_shot) {
    while (!waiting_.empty() && waiting_.back().shots.front() > failing_shot) waiting_.pop_back();
    if (waiting_.empty()) return false;
    Branch branch = std::move(waiting_.back());
    waiting_.pop_back();
    shots_ = branch.shots;
    if (branch.state) {
      spares_.push_back(std::exchange(state_, std::move(branch.state)));
      state_->collapse(branch.collapse);
      cursor_ = std::move(branch.cursor);
    } else {
      state_->restart();
      cursor_ = flow_.start();
    }
    return true;
  }

  const Oplog& log_;
  const Flow flow_;
  const Walk& walk_;
  size_t copies_left_;
  std::unique_ptr<State> state_;
  Cursor cursor_;
  std::vector<uint32_t> numbers_;  // Of the shots; each branch has a span of them.
  std::span<uint32_t> shots_;
  std::vector<Branch> waiting_;
  std::vector<std::unique_ptr<State>> spares_;
  std::vector<uint32_t> scratch_;
  double work_ = 0;  // Since the last pause.
};

}  // namespace

void run_branches(Device& device, const Oplog& log, const Walk& walk) {
  BranchWalk(device, log, walk).run();
}

}  // namespace ketseal
