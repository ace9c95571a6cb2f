#pragma once

#include "api/devices.h"
#include "api/monitor.h"
#include "cli/options.h"
#include "compiler/source.h"
#include "support/files.h"

// The options that several commands of the full program share.
namespace ketseal::cli {

OptionGroup compiler_options(CompileOptions& options);
OptionGroup device_options(DeviceOptions& options);
OptionGroup tuning_options(DeviceOptions& options);
Option force_option(Overwrite& overwrite);

// Sends a job's notes to standard error.
Monitor terminal_monitor();

}  // namespace ketseal::cli
