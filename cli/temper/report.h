#pragma once

#include "api/temper/temper.h"
#include "cli/output.h"

namespace ketseal::cli {

void report_tempering(Output& output, const temper::Oplog& log, const temper::Run& run);

}  // namespace ketseal::cli
