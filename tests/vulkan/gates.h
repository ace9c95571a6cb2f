#pragma once

#include <cstdint>
#include <vector>

#include "oplog/oplog.h"

// Small op-logs written by hand.
namespace ketseal::testing {

// A real matrix, in units of 1.
inline Gate real_gate(const Header& header, std::vector<Qubit> targets, const std::vector<double>& entries,
                      std::vector<Qubit> controls = {}) {
  Gate gate{.targets = std::move(targets), .controls = std::move(controls)};
  for (const double entry : entries)
    gate.entries.push_back({static_cast<int64_t>(entry * static_cast<double>(header.one())), 0});
  return gate;
}

// Every amplitude is different from 0.
inline Oplog spread_log(uint32_t qubits, uint32_t width = 32) {
  Oplog log{plain_header(qubits, width)};
  for (Qubit qubit = 0; qubit < qubits; ++qubit) {
    log.ops.emplace_back(real_gate(log.header, {qubit}, {0.8, -0.6, 0.6 + qubit / 1024.0, 0.8}));
  }
  return log;
}

}  // namespace ketseal::testing
