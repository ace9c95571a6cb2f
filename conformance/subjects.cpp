#include "conformance/subjects.h"

#include "engine/engine.h"
#include "oplog/flow.h"
#include "support/error.h"
#include "support/memory.h"
#include "verifier/gates.h"
#include "verifier/measurement.h"
#include "verifier/replay.h"

namespace ketseal::conformance {
namespace {

void append(std::vector<std::byte>& state, std::span<const std::byte> bytes) {
  state.insert(state.end(), bytes.begin(), bytes.end());
}

std::vector<std::byte> room_for_state(const Header& header) {
  require_memory(static_cast<double>(header.state_bytes()), "a copy of the state");
  std::vector<std::byte> state;
  state.reserve(header.state_bytes());
  return state;
}

// The replay keeps its state to itself, so shot 0, which is known to have no fault, is walked once more.
template <class Part>
std::vector<std::byte> reference_state(const Oplog& log, uint64_t seed, unsigned threads) {
  verifier::State<Part> state{.threads = threads};
  state.restart(log.header.qubits);
  const Flow flow(log);
  Cursor cursor = flow.start();
  for (flow.advance(cursor); cursor.op < log.ops.size(); flow.advance(cursor)) {
    const size_t first = cursor.op;
    if (std::holds_alternative<Gate>(log.ops[first])) {
      flow.pass_gates(cursor);
      for (size_t op = first; op < cursor.op; ++op) verifier::apply_gate(state, std::get<Gate>(log.ops[op]));
      continue;
    }
    const Qubit qubit = collapsed_qubit(log.ops[first]);
    const auto [of_zero, of_one] = verifier::outcome_weights(state, qubit);
    const bool one = threshold(draw(seed, 0, cursor.draws, Purpose::collapse), of_zero + of_one) >= of_zero;
    verifier::collapse(state, qubit, one, collapse_shift(one ? of_one : of_zero, log.header.width),
                       one && std::holds_alternative<Measure>(log.ops[first]));
    flow.pass_collapse(cursor, one);
  }
  std::vector<std::byte> bytes = room_for_state(log.header);
  append(bytes, std::as_bytes(std::span(state.amplitudes)));
  return bytes;
}

}  // namespace

Subject reference(unsigned threads) {
  return [threads](const Oplog& log, const Request& request, Detail detail) {
    Answer answer = answer_of(log, request, [&] { return verifier::replay(log, request, threads); });
    if (detail == Detail::state && answer.fault.empty()) {
      answer.state = log.header.width == 32 ? reference_state<int32_t>(log, request.seed, threads)
                                            : reference_state<int64_t>(log, request.seed, threads);
    }
    return answer;
  };
}

bool is_guard(const Error& error) {
  return error.kind == ErrorKind::device && !std::string_view(error.what()).starts_with("Vulkan could not");
}

Device& Runner::device() {
  if (!device_) device_ = open_();
  return *device_;
}

Answer Runner::operator()(const Oplog& log, const Request& request, Detail detail) {
  std::vector<std::byte> bytes;
  const auto keep_state = [&](State& state) {
    if (detail != Detail::state) return;
    bytes = room_for_state(log.header);
    std::vector<std::byte> buffer;
    for (uint64_t leaf = 0; leaf < log.header.leaves(); ++leaf) append(bytes, state.read_leaf(leaf, buffer));
  };
  Device& opened = device();
  try {
    Answer answer = answer_of(log, request, [&] {
      return simulate(opened, log, request, {.threads = threads_, .inspect = keep_state});
    });
    if (answer.fault.empty()) answer.state = std::move(bytes);
    return answer;
  } catch (const Error& error) {
    if (!is_guard(error)) throw;
    return after_guard(error);
  }
}

std::string Runner::root(const BatchCase& test, const Path& path) {
  Device& opened = device();
  try {
    return root_on(opened, path, test.work, test.batch);
  } catch (const Error& error) {
    if (!is_guard(error)) throw;
    return outcome_of(after_guard(error));
  }
}

Answer Runner::after_guard(const Error& error) {
  device_.reset();
  return {.fault = std::string(kNoAnswer), .reason = error.what()};
}

}  // namespace ketseal::conformance
