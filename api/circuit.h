#pragma once

#include <span>

#include "api/program.h"
#include "compiler/builder.h"

namespace ketseal {

// Throws a usage error at options that the command line would not take.
void validate(const CompileOptions& options);

// Compiles a circuit that was built by calls, with these values for its parameters. It has no source text, so
// a certificate speaks of its op-log alone: error_bound.translation is 0, and only the total includes that
// part.
Program compile_program(const CircuitBuilder& circuit, std::span<const double> values = {},
                        const CompileOptions& options = {});

}  // namespace ketseal
