#pragma once

#include <cstdint>
#include <vector>

#include "api/circuit.h"
#include "api/run.h"

namespace ketseal {

// A run, with what it takes to read it once its program is gone.
struct RunRecord {
  Header header;
  double error_bound = 0;
  Run run;
};

RunRecord record_run(const Program& program, const RunOptions& options, const Monitor& monitor = {});

// For each shot, these register bits as a big-endian number of whole bytes, bits[0] lowest.
std::vector<uint8_t> pack_shots(const RunRecord& record, std::span<const uint32_t> bits);

// Where a sweep stands among those that share one seed.
struct SweepPlace {
  uint64_t call = 0;
  uint64_t circuit = 0;
};

// The low 53 bits of the first 8 bytes, big-endian, of the SHA-256 of "ketseal/sweep/1 SEED CALL CIRCUIT
// POINT".
uint64_t point_seed(uint64_t seed, SweepPlace place, uint64_t point);

struct SweepPoint {
  std::vector<double> values;
  std::vector<uint32_t> observables;  // Places in the options' list.
};

struct SweepOptions {
  CompileOptions compile;
  // Each point gets its point_seed() and its own observables. With signing, `base` is a folder, and the names
  // in it are CIRCUIT-POINT.
  RunOptions run;
  SweepPlace place;
  // Above 0, a dynamic circuit gets as many shots as keep the standard error of each observable below this.
  double precision = 0;
};

// Compiles and runs the circuit at each point. Small states run side by side, which changes no result.
std::vector<RunRecord> run_sweep(const CircuitBuilder& circuit, const std::vector<SweepPoint>& points,
                                 const SweepOptions& options, const Monitor& monitor = {});

}  // namespace ketseal
