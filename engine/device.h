#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "certs/implementation.h"
#include "certs/sha256.h"
#include "engine/passes.h"
#include "oplog/oplog.h"
#include "support/wide.h"

namespace ketseal {

namespace frames {
struct Job;
class Sampler;
}  // namespace frames
namespace temper {
struct Job;
class Replicas;
}  // namespace temper

// Keeps the amplitudes in which `qubit` is `outcome`, shifted left, and zeroes the others.
struct Collapse {
  Qubit qubit = 0;
  bool outcome = false;
  unsigned shift = 0;
  bool to_zero = false;  // A reset: the kept amplitudes move to where the qubit is 0.
};

// The weight of the indices that agree with `index` in the measured qubits. It is 0 in the others.
struct Marginal {
  Wide weight;
  uint64_t index = 0;
};

// What the results need from a state, for as long as its amplitudes stay as they are.
class Readings {
 public:
  virtual ~Readings() = default;

  virtual Wide weight() const = 0;
  virtual Digest digest() = 0;
  // The index that each shot's readout draws. The weight is not 0.
  virtual std::vector<uint64_t> draw_indices(uint64_t seed, std::span<const uint32_t> shots) = 0;
  // The `count` heaviest values of the `measured` qubits, ordered as Results::likely.
  virtual std::vector<Marginal> heaviest(uint64_t measured, uint32_t count) = 0;
};

// The amplitudes of one op-log on one device. All indices, qubits and leaves are the op-log's, however the
// device moves them about. After an exception, only restart() and assign() may be called.
class State {
 public:
  virtual ~State() = default;

  // Back to 1 at index 0.
  virtual void restart() = 0;
  // Applies the ops from `first` up to `last`, which are all gates. Throws the lowest overflowing op. A
  // dynamic run asks for the same ranges again and again.
  virtual void apply(size_t first, size_t last) = 0;
  // The same, but now and then between two passes it calls pause(next op). The state is then that before the
  // op, and may be read. By default it never pauses.
  virtual void apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& pause);
  virtual void collapse(const Collapse& collapse) = 0;

  // The term sums (oplog/observable.h) of the Pauli strings with these flips and each of these signs.
  virtual std::vector<Wide> term_sums(uint64_t flips, std::span<const uint64_t> signs) = 0;
  virtual std::vector<Wide> leaf_weights() = 0;
  // A leaf's bytes, as the digest has them: in place, or copied to `buffer`. Several threads may read at
  // once.
  virtual std::span<const std::byte> read_leaf(uint64_t leaf, std::vector<std::byte>& buffer) = 0;
  // Replaces a leaf with such bytes.
  virtual void write_leaf(uint64_t leaf, std::span<const std::byte> bytes) = 0;
  // By default the leaves are read and hashed on the host.
  virtual std::vector<Digest> leaf_digests(const Header& header, unsigned threads);
  // By default they come from a table of all the leaves.
  virtual std::unique_ptr<Readings> readings(const Header& header, unsigned threads);

  // Another state with the same amplitudes, or null if there is no room for one.
  virtual std::unique_ptr<State> copy() = 0;
  // Takes the amplitudes of a state that is a copy of this one, or of which this is a copy.
  virtual void assign(State& other) = 0;
};

struct DeviceInfo {
  std::string id;  // What --device takes: "cpu" or "vulkan:N".
  Implementation implementation;
  uint64_t memory_bytes = 0;  // What a state may take; 0 from the CPU, where that is available_memory().
  uint64_t shard_bytes = 0;   // The largest piece of a state in one buffer; 0 if there is no such limit.
  uint64_t tile_bytes = 0;    // What one pass works on at a time.
};

class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceInfo info() const = 0;
  // The starting state. The op-log and the device must outlive it. Throws a memory error, before it allocates
  // anything, if the state does not fit.
  virtual std::unique_ptr<State> start(const Oplog& log) = 0;
  // The same for the other kinds of op-log. By default a device has no kernels for them.
  virtual std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job);
  virtual std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job);
  // How it cuts such an op-log into passes, shards aside. By default there is one pass.
  virtual TileShape tile_shape(const Header& header) const;
  // Every product routine that gates of this width can use here, and their answers.
  virtual std::vector<Routine> routines(uint32_t width) const = 0;
  virtual std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) = 0;
};

}  // namespace ketseal
