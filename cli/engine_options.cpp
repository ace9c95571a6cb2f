#include "cli/engine_options.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "cli/output.h"
#include "oplog/limits.h"

namespace ketseal::cli {
namespace {

uint32_t parse_width(const std::string& text) {
  if (text != "32" && text != "64") expected("32 or 64", text);
  return text == "32" ? 32 : 64;
}

double parse_tolerance(std::string_view text) {
  double value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  if (failure != std::errc() || end != text.end() || !std::isfinite(value) || value <= 0) {
    expected("a number above 0", text);
  }
  return value;
}

void add_parameter(CompileOptions& options, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) expected("NAME=VALUE", text);
  if (!options.parameters.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
    expected("one value for each name", text);
  }
}

Multiply parse_multiply(const std::string& text) {
  if (text == "native") return Multiply::native;
  if (text == "portable") return Multiply::portable;
  if (text != "auto") expected("auto, native or portable", text);
  return Multiply::automatic;
}

}  // namespace

OptionGroup compiler_options(CompileOptions& options) {
  const CompileOptions defaults;
  return {
      "Compiler",
      {{"--param", "NAME=VALUE", "Give an OpenQASM 3 input its value, such as theta=pi/3; repeatable",
        [&](const std::string& text) { add_parameter(options, text); }, Option::repeatable},
       {"--tolerance", "T",
        fmt::format("Use width 64 if the error bound at width 32 is above T (default: {})",
                    defaults.tolerance),
        [&](const std::string& text) { options.tolerance = parse_tolerance(text); }},
       {"--width", "32|64", "Use this many bits for each part of an amplitude, whatever the bound",
        [&](const std::string& text) { options.width = parse_width(text); }},
       {"--max-trips", "N",
        fmt::format("Let a loop that waits on a measurement make N trips (default: {})", defaults.max_trips),
        integer_into(options.max_trips, 1, limits::kLoopTrips)},
       {"--no-fuse", "", "Keep one op for each gate, in source order", flag_into(options.fuse, false)}}};
}

OptionGroup device_options(DeviceOptions& options) {
  return {"Device",
          {{"--device", "DEVICE", "auto (default), cpu, vulkan, vulkan:N or vulkan:NAME",
            text_into(options.device)},
           threads_option(options.threads)}};
}

OptionGroup tuning_options(DeviceOptions& options) {
  return {"Advanced",
          {{"--instruction-set", "NAME", "On the CPU, use this one of the sets that `devices` lists",
            text_into(options.instruction_set)},
           {"--multiply", "FORM", "On Vulkan, use the native or the portable wide multiply (default: auto)",
            [&](const std::string& text) { options.multiply = parse_multiply(text); }},
           {"--ops-per-dispatch", "N", "On Vulkan, put at most N ops in one dispatch",
            integer_into(options.ops_per_dispatch, 1, limits::kOps)}}};
}

Option force_option(Overwrite& overwrite) {
  return {"--force", "", "Replace output files that exist", flag_into(overwrite, Overwrite::always)};
}

Monitor terminal_monitor() {
  return {.note = [](const std::string& message) { tell("note", message); }};
}

}  // namespace ketseal::cli
