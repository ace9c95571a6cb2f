#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "oplog/batch.h"

// The contract for noisy Clifford circuits: specs/frames.md in C++.
namespace ketseal::frames {

constexpr uint32_t kMaxQubits = 1U << 20;
constexpr uint32_t kMaxChannels = 1U << 22;
constexpr uint32_t kMaxOutcomes = 16;
constexpr uint32_t kMaxOpTargets = 1U << 21;
constexpr uint64_t kMaxLogSize = uint64_t{1} << 27;  // Ops and their targets, as written.
constexpr uint64_t kMaxSteps = uint64_t{1} << 40;    // The same, with every trip of a repeat counted.
constexpr uint32_t kMaxDepth = 256;
constexpr uint32_t kMaxLookback = 1U << 24;
constexpr uint32_t kMaxSweepBits = 1U << 24;
constexpr uint32_t kMaxObservables = 1U << 20;
constexpr uint64_t kMaxShotBits = uint64_t{1} << 27;

// Probabilities are weights, in units of 2^-63.
constexpr uint64_t kCertain = uint64_t{1} << 63;

struct Outcome {
  // Bit 2k applies X to the site's qubit k, and bit 2k + 1 applies Z. The next bit flips its record.
  uint32_t flips = 0;
  uint64_t weight = 0;
  friend auto operator<=>(const Outcome&, const Outcome&) = default;
};

// At each of its sites, at most one outcome happens. A site is `qubits` qubits and then, with `record`, a
// lookback: one or two targets in all.
struct Channel {
  uint32_t qubits = 0;
  bool record = false;
  std::vector<Outcome> outcomes;  // Each has a positive weight, and together they have at most kCertain.

  uint32_t site_targets() const { return qubits + (record ? 1 : 0); }
  friend auto operator<=>(const Channel&, const Channel&) = default;
};

// The nearest weight to a probability from 0 to 1, but 0 only for 0.
uint64_t weight_of(double probability);
// Outcome flips[k] has probabilities[k]. Those of weight 0 are left out, and a sum past 1 is cut off.
Channel weighted_channel(uint32_t qubits, bool record, std::span<const uint32_t> flips,
                         std::span<const double> probabilities);
// The outcomes share the weight of `probability` as evenly as integers can.
Channel uniform_channel(uint32_t qubits, bool record, std::span<const uint32_t> flips, double probability);
// Flips a record: for a noisy measurement, and for `error` and `otherwise`.
Channel chance_channel(double probability);

// A Pauli as a target. Y is both.
constexpr uint32_t pauli_x(uint32_t qubit) {
  return 2 * qubit;
}
constexpr uint32_t pauli_z(uint32_t qubit) {
  return 2 * qubit + 1;
}

// An op works through its targets from first to last, so they may repeat. Lookback 1 is the latest record.
enum class Kind : uint8_t {
  h,          // Qubits.
  s,          // Qubits.
  cx,         // Pairs of two different qubits, the control first.
  cz,         // Pairs of two different qubits.
  pauli,      // Paulis. As a gate, it changes the reference sample alone.
  measure,    // Qubits, in the Z basis. Each adds a record.
  reset,      // Qubits, to |0>.
  pad,        // No targets. Adds `number` records of 0.
  invert,     // Lookbacks. It changes the reference sample alone.
  noise,      // Sites of channel `number`.
  error,      // Paulis, all applied if channel `number` has an outcome. The shot's flag says if they were.
  otherwise,  // The same, but only while the flag is clear, and it never clears the flag.
  feedback,   // Pairs of a lookback and the Pauli that it controls.
  sweep,      // Pairs of a sweep bit and the Pauli that it controls.
  detector,   // Lookbacks. Adds one detector.
  observe,    // Lookbacks, which join observable `number`.
  observe_pauli,  // Paulis. Errors that anticommute with them here flip observable `number`.
  repeat,         // No targets. The ops up to its `end` run `number` times, at least once.
  end,
};

struct Op {
  Kind kind = Kind::h;
  std::vector<uint32_t> targets;
  uint64_t number = 0;  // 0 where the kind has no use for it.
  friend bool operator==(const Op&, const Op&) = default;
};

struct Oplog {
  uint32_t qubits = 0;
  uint32_t observables = 0;
  std::vector<Channel> channels;
  std::vector<Op> ops;
  friend bool operator==(const Oplog&, const Oplog&) = default;
};

// What one shot does, with every trip of a repeat counted.
struct Totals {
  uint64_t steps = 0;  // Ops, their targets and padded records.
  uint64_t records = 0;
  uint64_t detectors = 0;
  uint64_t collapses = 0;       // Targets of measure and reset.
  uint32_t lookback = 0;        // The longest.
  uint32_t sweep_bits = 0;      // One more than the highest.
  std::vector<uint64_t> sites;  // Of each channel.
};

// Throws an input or limit error, with the op's index, unless the op-log keeps every rule of the format.
// Readers and the compiler give only such op-logs, and devices and the verifier rely on it.
Totals validate(const Oplog& log);

enum class Output : uint8_t { measurements, detectors, detectors_and_observables };

// What is asked of every shot. A Batch says which shots.
struct Request {
  Output output = Output::measurements;
  bool skip_reference = false;  // Only for measurements: which of them differ from the reference sample.
  std::vector<uint32_t> sweep;  // The sweep bits that are 1, in rising order.
  friend bool operator==(const Request&, const Request&) = default;
};

// The canonical bytes of a shot are a row as in Stim's b8: bit k is bit k % 8 of byte k / 8, observables
// follow detectors with no gap, and spare bits are 0. A leaf of the hash tree is the rows of one
// Batch::block(block_shots(), n).
struct Shape {
  uint64_t measurements = 0;  // Those in the row: each is 0 unless the request has it.
  uint64_t detectors = 0;
  uint64_t observables = 0;

  uint64_t bits() const { return measurements + detectors + observables; }
  uint64_t row_bytes() const { return (bits() + 7) / 8; }
  uint64_t block_shots() const { return row_bytes() <= 16384 ? 1024 : 64; }
};

// Validates both. Throws a limit error past kMaxShotBits, and a usage error for a senseless request.
Shape shape_of(const Oplog& log, const Request& request);
// The same, with what validate() gave.
Shape shape_of(const Oplog& log, const Totals& totals, const Request& request);

}  // namespace ketseal::frames
