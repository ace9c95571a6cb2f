#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ketseal {

// Takes a file's bytes, piece by piece.
using Sink = std::function<void(std::string_view)>;

// "cannot <action> <path>: <the system's reason, from errno>".
Error file_error(std::string_view action, const std::filesystem::path& path);

// The whole of a file. Throws a file error that gives the system's reason, or a limit error.
std::string read_file(const std::filesystem::path& path, uint64_t max_bytes);

std::string_view without_bom(std::string_view text);

struct OutputFile {
  std::filesystem::path path;
  std::function<void(const Sink&)> write;
  bool secret = false;  // Mode 0600 from the first byte.
};

enum class Overwrite { never, always };

// Writes every file under a temporary name, syncs it, and only then gives each its own name, in order. Under
// Overwrite::never a file that already holds the same bytes is left alone, any other is an error, and an
// error leaves none of the new files behind. Under Overwrite::always a device or a pipe is written in place.
void write_files(const std::vector<OutputFile>& files, Overwrite overwrite);

}  // namespace ketseal
