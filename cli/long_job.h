#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/run.h"
#include "cli/options.h"
#include "cli/progress.h"

// What the commands share that sign a job, save it and show its progress.
namespace ketseal::cli {

class SigningOptions {
 public:
  explicit SigningOptions(std::string base_option = "--out") : base_option_(std::move(base_option)) {}

  // `written` names the files of BASE. A passphrase's file is added to `inputs`.
  OptionGroup group(const std::string& written, std::vector<std::filesystem::path>& inputs);
  // Throws a usage error unless the options go together.
  std::optional<Signing> signing() const;

 private:
  std::string base_option_;
  std::optional<std::string> key_;
  std::optional<std::string> base_;
  std::optional<std::filesystem::path> conformance_;
  Passphrase passphrase_;
};

class CheckpointOptions {
 public:
  OptionGroup group();
  // Throws a usage error unless the options go together.
  Checkpointing checkpointing() const;

 private:
  Checkpointing checkpointing_;
  bool interval_given_ = false;
};

// Runs the job under a progress bar. If it stops gently, SIGINT and SIGTERM reach it through the monitor, and
// end the program only when `signals` goes.
void run_watched(const std::function<void(const Monitor&)>& job, Monitor monitor, bool stops_gently,
                 StopSignals& signals, bool may_show_bar = true);

}  // namespace ketseal::cli
