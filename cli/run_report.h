#pragma once

#include "api/run.h"
#include "cli/output.h"

namespace ketseal::cli {

// As JSON or for people, whichever the output wants.
void report_run(Output& output, const Program& program, const RunOptions& options, const Run& run);

}  // namespace ketseal::cli
