#include "engine/frames/reference.h"

#include <algorithm>
#include <optional>

#include "engine/frames/tableau.h"
#include "oplog/frames/walk.h"
#include "support/bits.h"

namespace ketseal::frames {
namespace {

bool is_gate(Kind kind) {
  return kind == Kind::h || kind == Kind::s || kind == Kind::cx || kind == Kind::cz;
}

// Of the ops that read or change a record of the reference sample.
uint64_t longest_lookback(std::span<const Op> ops) {
  uint32_t longest = 0;
  for (const Op& op : ops) {
    if (op.kind != Kind::invert && op.kind != Kind::feedback) continue;
    for (size_t k = 0; k < op.targets.size(); k += op.kind == Kind::feedback ? 2 : 1)
      longest = std::max(longest, op.targets[k]);
  }
  return longest;
}

class Reference {
 public:
  // The row is all zeros.
  Reference(const Job& job, std::span<uint64_t> row)
      : job_(job), ops_(job.log.ops), row_(row), state_(job.log.qubits), lookback_(longest_lookback(ops_)) {}

  void run() {
    size_t tail = ops_.size(), next = 0;
    while (tail > 0 && ops_[tail - 1].kind != Kind::end) --tail;
    while (next < tail) next = step(next);
    count_readers(ops_.subspan(tail));
    while (next < ops_.size()) next = step(next);
  }

 private:
  // All that the later trips of a loop depend on.
  struct Mark {
    Tableau state;
    std::vector<bool> latest;  // Records.
    uint64_t recorded = 0;
    uint64_t trips = 0;
  };

  bool is_one(uint64_t record) const { return (row_[record / 64] & bit(record % 64)) != 0; }
  void flip(uint64_t record) { row_[record / 64] ^= bit(record % 64); }
  void set(uint64_t record, bool value) {
    row_[record / 64] ^= uint64_t{is_one(record) != value} << (record % 64);
  }

  std::vector<bool> latest(uint64_t count) const {
    std::vector<bool> records(count);
    for (uint64_t k = 0; k < count; ++k) records[k] = is_one(recorded_ - count + k);
    return records;
  }

  // Runs an op or a whole loop, and gives the place of the op after it.
  size_t step(size_t place) {  // NOLINT(misc-no-recursion): no deeper than kMaxDepth.
    heed(job_.stop);
    const Op& op = ops_[place];
    work_ += 1 + op.targets.size();
    if (op.kind == Kind::repeat) return loop(place + 1, op.number);
    apply(op);
    return place + 1;
  }

  size_t trip(size_t place) {  // NOLINT(misc-no-recursion)
    heed(job_.stop);
    ++work_;
    while (ops_[place].kind != Kind::end) place = step(place);
    return place + 1;
  }

  // Finds a cycle of trips by Brent's method. It looks so seldom that looking costs less than the trips do.
  size_t loop(size_t body, uint64_t times) {  // NOLINT(misc-no-recursion)
    constexpr uint64_t kMostCopiedWords = uint64_t{1} << 23, kLeastWork = 64;
    const uint64_t work_before = work_;
    const size_t after = trip(body);
    const uint64_t stride = state_.words() > kMostCopiedWords
                                ? times
                                : (state_.words() + lookback_ + kLeastWork) / (work_ - work_before) + 1;
    std::optional<Mark> mark;
    for (uint64_t trips = 1, look = stride; trips < times; ++trips) {
      if (trips == look) {
        look += stride;
        if (mark && state_ == mark->state && latest(mark->latest.size()) == mark->latest) {
          const uint64_t period = trips - mark->trips;
          skip_cycles(*mark, (times - trips) / period);
          times = trips + (times - trips) % period;
          if (trips == times) break;
          look = times;
        } else if (!mark || trips >= 2 * mark->trips) {
          mark = Mark{state_, latest(std::min(lookback_, recorded_)), recorded_, trips};
        }
      }
      trip(body);
    }
    return after;
  }

  // All but the latest records are final, and so repeat those of a cycle before.
  void skip_cycles(const Mark& mark, uint64_t cycles) {
    const uint64_t period = recorded_ - mark.recorded, open = mark.latest.size();
    uint64_t record = recorded_ - open;
    recorded_ += cycles * period;
    for (; record < recorded_ - open; ++record) set(record, is_one(record - period));
    for (const bool value : mark.latest) set(record++, value);
  }

  // After the last loop, rows that no op will read need not be kept up. A final measurement of a dense state
  // then updates a quarter as many.
  void count_readers(std::span<const Op> ops) {
    readers_.resize(pauli_x(job_.log.qubits));
    for (const Op& op : ops) {
      if (!is_gate(op.kind) && op.kind != Kind::measure && op.kind != Kind::reset) continue;
      for (const uint32_t qubit : op.targets) {
        ++readers_[pauli_z(qubit)];
        if (is_gate(op.kind)) ++readers_[pauli_x(qubit)];
      }
    }
    for (uint32_t pauli = 0; pauli < readers_.size(); ++pauli) {
      if (readers_[pauli] == 0) state_.forget(pauli);
    }
  }

  void has_read(uint32_t pauli) {
    if (!readers_.empty() && --readers_[pauli] == 0) state_.forget(pauli);
  }

  bool measure(uint32_t qubit) {
    heed(job_.stop);
    const bool outcome = state_.measure(qubit);
    has_read(pauli_z(qubit));
    return outcome;
  }

  void apply(const Op& op) {
    const auto each = [&op](auto apply) {
      for (const uint32_t target : op.targets) apply(target);
    };
    const auto each_pair = [&op](auto apply) {
      for (size_t k = 0; k < op.targets.size(); k += 2) apply(op.targets[k], op.targets[k + 1]);
    };
    switch (op.kind) {
      case Kind::h: each([&](uint32_t qubit) { state_.h(qubit); }); break;
      case Kind::s: each([&](uint32_t qubit) { state_.s(qubit); }); break;
      case Kind::cx: each_pair([&](uint32_t first, uint32_t second) { state_.cx(first, second); }); break;
      case Kind::cz: each_pair([&](uint32_t first, uint32_t second) { state_.cz(first, second); }); break;
      case Kind::pauli: each([&](uint32_t pauli) { state_.pauli(pauli); }); break;
      case Kind::measure: each([&](uint32_t qubit) { set(recorded_++, measure(qubit)); }); break;
      case Kind::reset:
        each([&](uint32_t qubit) {
          if (measure(qubit)) state_.pauli(pauli_x(qubit));
        });
        break;
      case Kind::pad: recorded_ += op.number; break;
      case Kind::invert: each([&](uint32_t lookback) { flip(recorded_ - lookback); }); break;
      case Kind::feedback:
        each_pair([&](uint32_t lookback, uint32_t pauli) {
          if (is_one(recorded_ - lookback)) state_.pauli(pauli);
        });
        break;
      default: break;
    }
    if (!is_gate(op.kind) || readers_.empty()) return;
    each([&](uint32_t qubit) {
      has_read(pauli_x(qubit));
      has_read(pauli_z(qubit));
    });
  }

  const Job& job_;
  std::span<const Op> ops_;
  std::span<uint64_t> row_;
  Tableau state_;
  uint64_t lookback_;
  uint64_t recorded_ = 0, work_ = 0;
  std::vector<uint32_t> readers_;  // Of each row, among the ops to come; empty until the last loop is over.
};

}  // namespace

std::vector<uint64_t> reference_row(const Job& job, const Shape& shape) {
  std::vector<uint64_t> row((shape.bits() + 63) / 64);
  if (shape.measurements > 0 && !job.request.skip_reference) Reference(job, row).run();
  return row;
}

}  // namespace ketseal::frames
