#pragma once

#include "compiler/source.h"
#include "support/files.h"

namespace ketseal::cli {

// For telling whether they are also some other file.
constexpr const char* kStandardInput = "/dev/stdin";
constexpr const char* kStandardOutput = "/dev/stdout";

// A Stim circuit, up to the limit on its size.
Source read_standard_input();
// Holds nothing back, and throws a file error if the bytes cannot be written.
Sink standard_output();
// Whether it is a plain file.
bool standard_output_is_file();

}  // namespace ketseal::cli
