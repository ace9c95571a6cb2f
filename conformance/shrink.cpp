#include "conformance/shrink.h"

#include <algorithm>
#include <chrono>

#include "support/bits.h"
#include "support/error.h"

namespace ketseal::conformance {
namespace {

template <class Item>
void erase_range(std::vector<Item>& items, size_t first, size_t count) {
  const auto start = items.begin() + static_cast<ptrdiff_t>(first);
  items.erase(start, start + static_cast<ptrdiff_t>(std::min(count, items.size() - first)));
}

// Keeps the matrices for which that selector is 0.
void drop_selector(Gate& gate, size_t selector) {
  const size_t matrix_entries = gate.side() * gate.side();
  std::vector<Fixed> kept;
  for (size_t k = 0; k < gate.entries.size(); ++k) {
    if ((k / matrix_entries & bit(selector)) == 0) kept.push_back(gate.entries[k]);
  }
  gate.entries = kept;
  erase_range(gate.selectors, selector, 1);
}

std::vector<Qubit*> qubits_of(Op& op) {
  if (auto* measure = std::get_if<Measure>(&op)) return {&measure->qubit};
  if (auto* reset = std::get_if<Reset>(&op)) return {&reset->qubit};
  std::vector<Qubit*> qubits;
  if (auto* gate = std::get_if<Gate>(&op)) {
    for (auto* list : {&gate->targets, &gate->controls, &gate->selectors}) {
      for (Qubit& qubit : *list) qubits.push_back(&qubit);
    }
  }
  return qubits;
}

// The ops that name the qubit go with it, and higher qubits move down.
void drop_qubit(Oplog& log, Qubit gone) {
  std::erase_if(log.ops, [&](Op& op) {
    return std::ranges::any_of(qubits_of(op), [&](const Qubit* qubit) { return *qubit == gone; });
  });
  for (Op& op : log.ops) {
    for (Qubit* qubit : qubits_of(op)) *qubit -= *qubit > gone ? 1 : 0;
  }
  std::erase_if(log.header.readout, [&](const Measure& read) { return read.qubit == gone; });
  for (Measure& read : log.header.readout) read.qubit -= read.qubit > gone ? 1 : 0;
  log.header.layout = plain_header(--log.header.qubits).layout;
}

bool is_valid(const Oplog& log) {
  try {
    validate(log);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class Shrinker {
 public:
  Shrinker(Trial trial, const std::function<bool(const Trial&)>& fails, double seconds)
      : best_(std::move(trial)), fails_(fails), allowed_(seconds) {}

  Trial run() {
    do {
      shrunk_ = false;
      while (best_.shots > 0 && attempt([](Trial& trial) { trial.shots /= 2; })) continue;
      drop_ops();
      for (Qubit qubit = best_.log.header.qubits; qubit-- > 0;)
        attempt([&](Trial& trial) { drop_qubit(trial.log, qubit); });
      for (size_t op = 0; op < best_.log.ops.size(); ++op) simplify_gate(op);
      if (best_.log.header.bits() > 0) {
        attempt([](Trial& trial) {
          trial.log.header = plain_header(trial.log.header.qubits, trial.log.header.width);
        });
      }
    } while (shrunk_);
    return best_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool attempt(const std::function<void(Trial&)>& change) {
    if (Clock::now() - start_ > allowed_) return false;
    Trial trial = best_;
    change(trial);
    if (!is_valid(trial.log) || !fails_(trial)) return false;
    best_ = std::move(trial);
    return shrunk_ = true;
  }

  // From the end, so that what follows a fault goes first. Short runs start anywhere, to take whole blocks.
  void drop_ops() {
    constexpr size_t kShortRun = 6;
    for (size_t count = best_.log.ops.size(); count > 0; count = count > kShortRun ? count / 2 : count - 1) {
      const size_t step = count > kShortRun ? count : 1;
      for (size_t first = best_.log.ops.size(); first > 0;) {
        first -= std::min(first, step);
        attempt([&](Trial& trial) { erase_range(trial.log.ops, first, count); });
      }
    }
  }

  void simplify_gate(size_t op) {
    if (!std::holds_alternative<Gate>(best_.log.ops[op])) return;
    const auto gate_of = [op](Trial& trial) -> Gate& { return std::get<Gate>(trial.log.ops[op]); };
    for (size_t k = gate_of(best_).controls.size(); k-- > 0;)
      attempt([&](Trial& trial) { erase_range(gate_of(trial).controls, k, 1); });
    for (size_t k = gate_of(best_).selectors.size(); k-- > 0;)
      attempt([&](Trial& trial) { drop_selector(gate_of(trial), k); });
  }

  Trial best_;
  const std::function<bool(const Trial&)>& fails_;
  std::chrono::duration<double> allowed_;
  Clock::time_point start_ = Clock::now();
  bool shrunk_ = false;
};

}  // namespace

Trial shrink(Trial trial, const std::function<bool(const Trial&)>& fails, double seconds) {
  return Shrinker(std::move(trial), fails, seconds).run();
}

}  // namespace ketseal::conformance
