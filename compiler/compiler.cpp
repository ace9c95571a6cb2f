#include "compiler/compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/fusion.h"
#include "compiler/qasm/qasm.h"
#include "compiler/rounding.h"
#include "compiler/schedule.h"
#include "oplog/bound.h"
#include "oplog/limits.h"
#include "support/error.h"
#include "support/rounding_mode.h"

namespace ketseal {
namespace {

// A table must take far less time to build than to apply, and a long circuit must not fill memory with them.
unsigned table_selectors(const Circuit& circuit, uint32_t qubits) {
  constexpr size_t kLongCircuit = 50'000;
  return std::clamp(qubits, 16U, 12 + (circuit.instructions.size() < kLongCircuit ? limits::kSelectors : 6)) -
         12;
}

Compiled compile_at(const Circuit& circuit, uint32_t width, bool merge_gates) {
  FusedCircuit fused = fuse(circuit, width, merge_gates);
  Compiled compiled{.log = {std::move(fused.header)}};
  std::vector<Op>& ops = compiled.log.ops;
  const uint32_t qubits = compiled.log.header.qubits;
  PathCost errors;
  uint64_t live = 0;
  for (auto& part : fused.parts) {
    if (auto* op = std::get_if<Op>(&part)) {
      errors.pass(*op);
      ops.push_back(std::move(*op));
      if (!merge_gates) compiled.lines.push_back(0);
      continue;
    }
    Segment segment = std::move(std::get<Segment>(part));
    if (merge_gates) {
      segment = schedule(std::move(segment), qubits, table_selectors(circuit, qubits), live);
    } else {
      for (const Piece& piece : segment.pieces) compiled.lines.push_back(piece.line);
    }
    errors.add(round_segment(std::move(segment), compiled.log.header, ops));
  }
  validate(compiled.log);
  // Errors compound to at most sum / (1 - sum). The last factor covers the rounding in adding them up.
  const double sum = errors.total();
  compiled.translation_bound = sum < 0.5 ? sum / (1 - sum) * (1 + 0x1p-20) : 2;
  compiled.rounding_bound = rounding_bound(compiled.log);
  return compiled;
}

double bound_of(const Compiled& compiled) {
  return total_bound(compiled.rounding_bound, compiled.translation_bound);
}

}  // namespace

Compiled compile(const Circuit& circuit, const CompileOptions& options) {
  const RoundToNearest nearest;
  if (options.width != 0) return compile_at(circuit, options.width, options.fuse);
  Compiled compiled = compile_at(circuit, 32, options.fuse);
  const double narrow_bound = bound_of(compiled);
  if (narrow_bound <= options.tolerance) return compiled;
  compiled = {};
  compiled = compile_at(circuit, 64, options.fuse);
  if (bound_of(compiled) > options.tolerance) {
    const bool loops =
        std::ranges::any_of(compiled.log.ops, [](const Op& op) { return std::holds_alternative<Loop>(op); });
    throw Error(
        ErrorKind::limit,
        fmt::format("the error bound is {:.3g} even at width 64, above the tolerance of {:g}; {}raise "
                    "--tolerance, or accept the bound with --width 64",
                    bound_of(compiled), options.tolerance, loops ? "lower --max-trips, " : ""));
  }
  compiled.rejected_bound = narrow_bound;
  return compiled;
}

Compiled compile(const Source& source, const CompileOptions& options) {
  return compile(read_qasm(source, options), options);
}

}  // namespace ketseal
