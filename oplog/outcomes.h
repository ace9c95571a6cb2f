#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oplog/oplog.h"

namespace ketseal {

// A list of outcomes in one flat array, `words` words each, lowest first. An outcome is the register bits.
// With no registers it is one word that holds the op-log qubits in source order, idle ones left out. Either
// way, outcomes sort as their keys do.
struct Outcomes {
  size_t words = 1;
  std::vector<uint64_t> data;

  size_t size() const { return data.size() / words; }
  std::span<uint64_t> operator[](size_t k) { return {data.data() + k * words, words}; }
  std::span<const uint64_t> operator[](size_t k) const { return {data.data() + k * words, words}; }
};

// Distinct outcomes in rising order, and how often each came.
struct Counts {
  Outcomes outcomes;
  std::vector<uint64_t> shots;
};

Counts tally(const Outcomes& outcomes);

// How the readout turns an index of the state into an outcome, and an outcome into its key.
class Readout {
 public:
  explicit Readout(const Header& header);

  // `count` outcomes of all zeros, or a memory error.
  Outcomes allocate(uint64_t count) const;
  // The op-log qubits that an outcome depends on.
  uint64_t measured() const { return measured_; }
  // The outcome of a shot whose classical bits were `bits` before it drew `index`.
  void write(std::span<uint64_t> outcome, std::span<const uint64_t> bits, uint64_t index) const;
  // Highest bit first, the last register leftmost, and a space between registers.
  void append_key(std::string& text, std::span<const uint64_t> outcome) const;

 private:
  std::vector<Measure> reads_;
  uint64_t measured_ = 0;
  uint32_t outcome_bits_ = 0;
  bool keeps_bits_ = false;        // The outcome is the registers, which ops may have written.
  std::string blank_key_;          // The key of the outcome 0.
  std::vector<uint32_t> columns_;  // Where each bit of an outcome stands in its key.
};

// The op-log index for a source index in decimal, which may pass 64 bits. Nothing if it sets an idle qubit,
// so that the amplitude is 0. Throws a usage error if it is no index of the source's state.
std::optional<uint64_t> oplog_index(const Header& header, std::string_view source_index);

}  // namespace ketseal
