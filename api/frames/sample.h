#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "api/frames/program.h"
#include "api/frames/sampler.h"
#include "api/run.h"

namespace ketseal {

struct ShotOutput {
  // A file is replaced, but only once the whole job has succeeded. A sink is called on any thread.
  std::variant<std::filesystem::path, Sink> to;
  shots::Format format = shots::Format::text01;
};

struct SampleOptions {
  frames::Request request;
  uint64_t shots = 1;
  uint64_t first_shot = 0;
  std::optional<uint64_t> seed;  // By default a new one, of which the monitor gets a note.
  ShotOutput output;
  std::optional<ShotOutput> observables_output;  // If given, it takes the observables from `output`.
  bool observables_first = false;                // In `output`. Only with `dets` can such shots be signed.
  std::optional<Signing> signing;                // The source's copy is BASE.stim.
  bool describe_device = true;  // In Sampled::device. Naming the processor is a twentieth of a small job.
  Overwrite overwrite = Overwrite::never;     // For the files that signing writes.
  std::vector<std::filesystem::path> in_use;  // Other files that no output may replace.
  DeviceOptions device;
};

struct Sampled {
  Batch batch;
  frames::Shape shape;
  DeviceInfo device;
  std::optional<std::filesystem::path> certificate;
};

// Streams the shots to their outputs in constant memory. Signs only if the device passes its probe and every
// shot has been written.
Sampled sample(const StimProgram& program, const SampleOptions& options, const Monitor& monitor = {});

}  // namespace ketseal
