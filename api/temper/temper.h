#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/run.h"
#include "api/temper/statistics.h"
#include "compiler/temper/compiler.h"

// Parallel tempering of spin glasses: temper::run(temper::compile(model), options).
namespace ketseal::temper {

struct RunOptions {
  uint64_t samples = 1;
  uint64_t first_sample = 0;
  std::optional<uint64_t> seed;              // By default the checkpoint's, or else a new one.
  std::optional<std::filesystem::path> csv;  // Where to write the rows.
  std::optional<Signing> signing;
  std::filesystem::path oplog_path;           // If the op-log was read from a file.
  std::vector<std::filesystem::path> inputs;  // Other files that no output may replace.
  Overwrite overwrite = Overwrite::never;
  DeviceOptions device;
  Checkpointing checkpoint;
  // If set, it sees each block's exact results, in order. A resumed run skips those that were finished.
  std::function<void(const Block&)> each_block;
  // Model::couplings, if the op-log was compiled from a file. A certificate records it, and keeps a copy.
  std::optional<Source> couplings;
};

struct Run {
  Batch samples;
  std::string state_digest;
  Totals totals;                    // Exact.
  double lowest_energy = 0;         // Of the whole lattice, in sample totals.lowest_sample.
  std::string lowest_spins;         // '+' or '-' for each site.
  std::vector<Row> rows;            // By temperature.
  std::vector<std::string> doubts;  // About equilibrium.
  DeviceInfo device;
  std::optional<std::filesystem::path> certificate;
};

// A line of a couplings file.
struct Bond {
  uint32_t site = 0;
  uint32_t next = 0;
  int coupling = 1;
};

// The op-log comes from compile() or load_oplog(). Signs only if the device passes its probe and nothing at
// all has gone wrong.
Run run(const Oplog& log, const RunOptions& options = {}, const Monitor& monitor = {});

// For Model::couplings.
Source load_couplings(const std::filesystem::path& path);
Oplog load_oplog(const std::filesystem::path& path);
// Those that a sample has under this seed.
std::vector<Bond> bonds_of(const Oplog& log, uint64_t seed, uint64_t sample);
// A line of names, and then one for each row.
std::string to_csv(const std::vector<Row>& rows);

}  // namespace ketseal::temper
