#include "cli/long_job.h"

#include <fmt/core.h>

#include "support/error.h"

namespace ketseal::cli {

OptionGroup SigningOptions::group(const std::string& written, std::vector<std::filesystem::path>& inputs) {
  Option passphrase = passphrase_option(passphrase_);
  passphrase.set = [&inputs, set = passphrase.set](const std::string& file) {
    set(file);
    inputs.emplace_back(file);
  };
  return {"Signing",
          {{"--key", "FILE", "Probe the device, and sign the run with this private key", text_into(key_)},
           {base_option_, "BASE", "Write " + written, text_into(base_)},
           passphrase,
           {"--conformance", "CERT", "Cite this conformance certificate of the device",
            text_into(conformance_)}}};
}

std::optional<Signing> SigningOptions::signing() const {
  if (key_ && base_) return Signing{*key_, *base_, conformance_, passphrase_};
  if (key_ || base_)
    throw Error(ErrorKind::usage, fmt::format("signing needs both --key FILE and {} BASE", base_option_));
  if (conformance_)
    throw Error(ErrorKind::usage, fmt::format("--conformance needs --key FILE and {} BASE", base_option_));
  return std::nullopt;
}

OptionGroup CheckpointOptions::group() {
  constexpr uint64_t kYear = uint64_t{366} * 24 * 3600;
  return {"Long runs",
          {{"--checkpoint", "DIR", "Save here at intervals and on SIGINT or SIGTERM, and resume from here",
            [this](const std::string& text) {
              if (text.empty()) expected("a folder", text);
              checkpointing_.folder = text;
            }},
           {"--checkpoint-every", "SECONDS",
            fmt::format("The time between saves (default: {:.0f})", Checkpointing().interval.count()),
            [this](const std::string& text) {
              checkpointing_.interval = std::chrono::seconds(parse_integer(text, 0, kYear));
              interval_given_ = true;
            }}}};
}

Checkpointing CheckpointOptions::checkpointing() const {
  if (interval_given_ && checkpointing_.folder.empty()) {
    throw Error(ErrorKind::usage, "--checkpoint-every needs --checkpoint DIR");
  }
  return checkpointing_;
}

void run_watched(const std::function<void(const Monitor&)>& job, Monitor monitor, bool stops_gently,
                 StopSignals& signals, bool may_show_bar) {
  if (stops_gently) StopSignals::listen();
  ProgressBar bar;
  monitor.note = [&bar, note = monitor.note](const std::string& message) {
    bar.erase();
    note(message);
  };
  if (stops_gently || (may_show_bar && bar.on_terminal())) {
    monitor.progress = [&](double done) {
      if (may_show_bar) bar.show(done);
      return StopSignals::caught() == 0;
    };
  }
  try {
    job(monitor);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::stopped) signals.obey();
    throw;
  }
}

}  // namespace ketseal::cli
