#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "api/checkpoint_file.h"
#include "api/outputs.h"
#include "api/seed.h"
#include "api/signer.h"

// The steps before the work of any job that can be saved and signed. `Saved` is a kind of CheckpointFile.
namespace ketseal {

// The one that was asked for, or else the checkpoint's, or else a new one.
template <class Saved>
uint64_t seed_for(const std::optional<uint64_t>& asked, const std::optional<Saved>& checkpoint) {
  if (asked) return *asked;
  if (!checkpoint) return fresh_seed();
  const std::optional<CheckpointHead>& head = checkpoint->head();
  return head ? head->seed : fresh_seed();
}

// Throws unless the job can write its evidence and its `result`, and none of them is a file that it reads.
template <class Options>
void check_job_files(const Options& options, const std::filesystem::path& input,
                     const std::optional<std::filesystem::path>& result,
                     const std::optional<Signer>& signer) {
  std::vector<OutputFile> outputs = signer ? signer->files() : std::vector<OutputFile>();
  if (result) outputs.push_back({*result});
  std::vector<std::filesystem::path> inputs = options.inputs;
  if (!input.empty()) inputs.push_back(input);
  if (options.signing) std::ranges::copy(options.signing->inputs(), std::back_inserter(inputs));
  if (!options.checkpoint.folder.empty())
    inputs.push_back(CheckpointFile::file_in(options.checkpoint.folder));
  check_outputs(outputs, inputs, options.overwrite);
}

// Whoever finishes a saved job may sign it, so even an unsigned part of one is probed.
template <class Saved>
void record_probes(const std::function<std::vector<ProbedImplementation>()>& probe,
                   std::optional<Signer>& signer, std::optional<Saved>& checkpoint) {
  if (!signer && !checkpoint) return;
  std::vector<ProbedImplementation> all = probe();
  if (checkpoint) {
    checkpoint->add_implementations(all);
    all = checkpoint->implementations();
  }
  if (!signer) return;
  for (ProbedImplementation& probed : all) signer->add_implementation(std::move(probed));
}

}  // namespace ketseal
