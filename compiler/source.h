#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace ketseal {

struct Source {
  std::filesystem::path path;  // For messages, and for finding includes beside it.
  std::string text;
};

// With the source and the release, these fix the op-log byte for byte.
struct CompileOptions {
  uint32_t width = 0;  // 32 or 64; with 0, the narrower one that meets the tolerance.
  double tolerance = 0.1;
  uint32_t max_trips = 1000;                      // Of each loop whose end depends on a measurement.
  std::map<std::string, std::string> parameters;  // For each `input`, a constant expression.
  bool fuse = true;                               // Otherwise one op for each gate, in source order.
};

}  // namespace ketseal
