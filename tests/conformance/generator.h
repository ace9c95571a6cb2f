#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "conformance/cases.h"

// Makes the op-logs of specs/vectors/. The verifier gives their answers.
namespace ketseal::testing {

using Vectors = std::vector<conformance::Case>;

// Each adds the vectors of one group, at one width.
void add_shapes(Vectors& vectors, uint32_t width);
void add_arithmetic(Vectors& vectors, uint32_t width);
void add_overflows(Vectors& vectors, uint32_t width);
void add_draws(Vectors& vectors, uint32_t width);
void add_control(Vectors& vectors, uint32_t width);
void add_malformed(Vectors& vectors, uint32_t width);
// Part of the arithmetic at width 32.
void add_short_entries(Vectors& vectors);

// An op-log in the making. Its entries are drawn as integers, and so are the same on every machine.
class Draft {
 public:
  Draft(uint32_t qubits, uint32_t width);

  // In [-1, 1), and odd. A coarse one is a multiple of 1/16 instead, so that many of its products tie.
  int64_t part();
  Draft& add(Op op);
  Draft& real_gate(std::vector<Qubit> targets, const std::vector<int64_t>& entries,
                   std::vector<Qubit> controls = {});
  // Gives each amplitude a value of its own. Their norm stays near 1.
  Draft& spread();
  Draft& spread(Qubit qubit);
  // Makes every amplitude exactly 1.
  Draft& fill();
  // A classical op, after which an engine looks at the state afresh.
  Draft& end_run();

  // The name gets the width. Throws unless the answer is that fault, so that no vector misses its aim unseen.
  void finish(Vectors& vectors, const std::string& name, const std::string& catches,
              const std::string& fault = "") const;

  Oplog log;
  const int64_t one;
  const int64_t highest;
  const int64_t lowest;
  bool coarse = false;
  uint64_t seed = 0;
  uint64_t shots = 0;

 private:
  std::mt19937_64 random_;
};

}  // namespace ketseal::testing
