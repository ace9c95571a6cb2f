#pragma once

#include <chrono>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/devices.h"
#include "api/monitor.h"
#include "api/program.h"
#include "api/spread.h"
#include "oplog/job.h"
#include "support/files.h"
#include "support/passphrase.h"

namespace ketseal {

constexpr uint32_t kDefaultLikelyOutcomes = 8;
constexpr uint64_t kDefaultShots = 1024;

struct Signing {
  std::filesystem::path key;
  std::filesystem::path base;                        // Of BASE.oplog, BASE.qasm and BASE.cert.json.
  std::optional<std::filesystem::path> conformance;  // The device's conformance certificate.
  Passphrase passphrase;

  std::vector<std::filesystem::path> inputs() const {
    return conformance ? std::vector{key, *conformance} : std::vector{key};
  }
};

// A run saves itself in the folder at intervals and when it is stopped, and goes on from what it finds there.
struct Checkpointing {
  std::filesystem::path folder;  // If empty, nothing is saved.
  std::chrono::duration<double> interval = std::chrono::minutes(10);
};

struct RunOptions;
using SpreadOpener =
    std::function<std::unique_ptr<SpreadDevice>(const Oplog&, const RunOptions&, const Monitor&)>;

// With no result asked for, a run gives the most likely outcomes. Those of a dynamic circuit, and its
// observables, come from kDefaultShots shots unless `shots` says otherwise.
struct RunOptions {
  uint64_t shots = 0;
  std::optional<uint64_t> seed;  // By default the checkpoint's, or else a new one.
  bool memory = false;           // Keeps each shot's outcome, in order.
  uint32_t likely = 0;
  std::vector<std::string> amplitudes;  // Source indices in decimal.
  std::vector<Observable> observables;
  std::optional<std::filesystem::path> state;  // Where to write the state as .npy.
  std::optional<Signing> signing;
  Overwrite overwrite = Overwrite::never;
  std::vector<std::filesystem::path>
      inputs;  // Other files that were read for the run, and must not be replaced.
  DeviceOptions device;
  SpreadOpener spread;  // If set, it opens the device, on many ranks.
  Checkpointing checkpoint;

  // A run that has nothing to save and no large draft to remove may as well die at once.
  bool stops_gently() const { return !checkpoint.folder.empty() || state; }
};

struct Run {
  Request request;                    // With the defaults filled in.
  Results results;                    // Exact. Readout(program.log.header) turns outcomes into keys.
  bool seeded = false;                // Whether the results depend on the seed.
  std::vector<double> probabilities;  // Of results.likely.
  std::vector<std::complex<double>> amplitudes;
  std::vector<Estimate> expectations;
  DeviceInfo device;
  TileShape tiles;                 // The device's, for workload_of().
  std::optional<Traffic> traffic;  // Of a spread run.
  std::optional<std::filesystem::path> certificate;
};

// Signs only if the device passes its probe and nothing at all has gone wrong.
Run run(const Program& program, const RunOptions& options = {}, const Monitor& monitor = {});

// A finished run leaves its last checkpoint, for the caller to remove once the results are safe.
void remove_checkpoint(const Checkpointing& checkpoint);

}  // namespace ketseal
