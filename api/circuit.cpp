#include "api/circuit.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/compiler.h"
#include "oplog/bound.h"
#include "oplog/limits.h"
#include "support/error.h"

namespace ketseal {

void validate(const CompileOptions& options) {
  const auto require = [](bool holds, std::string_view name, auto found, std::string_view expected) {
    if (!holds)
      throw Error(ErrorKind::usage, fmt::format("{}: found {}, expected {}", name, found, expected));
  };
  const uint32_t width = options.width, trips = options.max_trips;
  require(width == 0 || width == 32 || width == 64, "width", width, "32 or 64");
  require(std::isfinite(options.tolerance) && options.tolerance > 0, "tolerance", options.tolerance,
          "a number above 0");
  require(trips >= 1 && trips < limits::kLoopTrips, "max_trips", trips,
          fmt::format("1 to {}", limits::kLoopTrips - 1));
}

Program compile_program(const CircuitBuilder& circuit, std::span<const double> values,
                        const CompileOptions& options) {
  validate(options);
  Compiled compiled = compile(circuit.bind(values, options.max_trips), options);
  return {.log = std::move(compiled.log),
          .error_bound = {.rounding = compiled.rounding_bound,
                          .total = total_bound(compiled.rounding_bound, compiled.translation_bound)},
          .options = options,
          .rejected_bound = compiled.rejected_bound};
}

}  // namespace ketseal
