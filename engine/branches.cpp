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

class BranchWalk {
 public:
  BranchWalk(Device& device, const Oplog& log, uint64_t seed, size_t max_copies)
      : log_(log), flow_(log), seed_(seed), copies_left_(max_copies), state_(device.start(log)) {}

  void run(std::span<uint32_t> all_shots, const BranchEnd& at_end) {
    std::optional<Error> fault;
    uint32_t failing_shot = UINT32_MAX;
    shots_ = all_shots;
    cursor_ = flow_.start();
    do {
      try {
        run_to_end();
        at_end(*state_, cursor_, shots_);
      } catch (const Error& error) {
        if (error.kind == ErrorKind::device || error.kind == ErrorKind::memory) throw;
        if (shots_.front() < failing_shot) fault = error;
        failing_shot = std::min(failing_shot, shots_.front());
      }
    } while (resume_branch_below(failing_shot));
    if (fault) throw Error(*fault);
  }

 private:
  void run_to_end() {
    for (flow_.advance(cursor_); cursor_.op < log_.ops.size(); flow_.advance(cursor_)) {
      if (std::holds_alternative<Gate>(log_.ops[cursor_.op])) {
        const size_t first = cursor_.op;
        flow_.pass_gates(cursor_);
        state_->apply(first, cursor_.op);
      } else {
        measure();
      }
    }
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
    size_t zeros = 0, ones = 0;
    for (const uint32_t shot : shots_) {
      const bool zero =
          threshold(draw(seed_, shot, cursor_.draws, Purpose::collapse), total) < weight_of_zero;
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
  uint64_t seed_;
  size_t copies_left_;
  std::unique_ptr<State> state_;
  Cursor cursor_;
  std::span<uint32_t> shots_;
  std::vector<Branch> waiting_;
  std::vector<std::unique_ptr<State>> spares_;
  std::vector<uint32_t> scratch_;
};

}  // namespace

void run_branches(Device& device, const Oplog& log, uint64_t seed, uint64_t shots, size_t max_copies,
                  const BranchEnd& at_end) {
  std::vector<uint32_t> numbers(shots);
  std::iota(numbers.begin(), numbers.end(), 0);
  BranchWalk(device, log, seed, max_copies).run(numbers, at_end);
}

}  // namespace ketseal
