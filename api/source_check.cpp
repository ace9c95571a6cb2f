#include "api/source_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/bounds.h"
#include "api/comparison.h"
#include "api/frames/program.h"
#include "api/program.h"
#include "api/temper/temper.h"
#include "compiler/temper/couplings.h"
#include "oplog/bound.h"
#include "support/error.h"

namespace ketseal {
namespace {

using Outcome = SourceCheck::Outcome;

CompileOptions recorded_options(const RunStatement& statement) {
  if (!statement.source) return {.width = statement.width};
  const SourceRecord& record = *statement.source;
  return {record.width, record.tolerance, record.max_trips, record.parameters, record.fuse};
}

Error mismatch(const std::filesystem::path& source, std::string_view how) {
  return {ErrorKind::check, fmt::format("the run does not come from {}: {}", source.string(), how)};
}

SourceCheck not_checked(std::string reason) {
  return {.outcome = Outcome::not_checked, .reason = std::move(reason)};
}

// The largest translation bound that another release is believed to need for this program. The bound comes
// from rounding matrices, so it is of the size of ours, or of the rounding bound that replay has confirmed.
double credible_translation(const Program& program, double their_rounding) {
  constexpr double kAlwaysCredible = 1e-3, kTimesOurs = 16;
  return std::max({kAlwaysCredible, kTimesOurs * program.error_bound.translation, their_rounding});
}

SourceCheck compare_states(const VerifiedRun& run, const Program& program, const DeviceOptions& device) {
  const Header &theirs = run.log.header, &ours = program.log.header;
  if (!same_declarations(theirs, ours)) throw mismatch(program.path, "its qubits or registers are different");
  if (is_dynamic(run.log) || is_dynamic(program.log)) {
    return not_checked(
        "it compiles to another op-log here, and a dynamic circuit has no one state to compare");
  }
  if (!same_readout(run.log, program.log)) throw mismatch(program.path, "its measurements are different");

  // A run of a bare op-log records no translation bound, so ours stands in for it.
  const ErrorBound& recorded = run.statement.error_bound;
  const double claimed = run.statement.source ? recorded.translation : program.error_bound.translation;
  const double believed = std::min(claimed, credible_translation(program, recorded.rounding));
  const double their_bound = total_bound(recorded.rounding, believed);
  const double allowed = total_bound(their_bound, program.error_bound.total);
  const double distance = state_distance(run.log, program.log, device);
  if (distance > allowed) {
    const std::string doubt =
        believed < claimed
            ? fmt::format("; the claimed translation bound of {} is not credible", format_bound(claimed))
            : "";
    throw mismatch(program.path, fmt::format("the states are {:.3g} apart, and their bounds allow {}{}",
                                             distance, format_bound(allowed), doubt));
  }
  if (allowed >= 1) {
    return not_checked(
        fmt::format("it compiles to another op-log here, whose state is {:.3g} away, and bounds of {} are "
                    "too wide to compare by",
                    distance, format_bound(allowed)));
  }
  return {.outcome = Outcome::same_state, .distance = distance, .allowed = allowed};
}

SourceCheck check_program(const VerifiedRun& run, const Program& program, bool same_release,
                          const DeviceOptions& device) {
  const double translation = program.error_bound.translation, claimed = run.statement.error_bound.translation;
  if (oplog_digest(program.log) != run.statement.oplog_digest) {
    if (same_release) throw mismatch(program.path, "it compiles to another op-log");
    return compare_states(run, program, device);
  }
  if (same_release && translation != claimed) {
    throw Error(ErrorKind::check,
                fmt::format("the certificate's translation bound is {}, but compiling {} gives {}", claimed,
                            program.path.string(), translation));
  }
  return {.outcome = Outcome::same_oplog,
          .translation_bound = translation,
          .understated = run.statement.source && claimed < translation};
}

bool is_of_this_release(const Provenance& run) {
  return run.source && run.source->release == kCompilerRelease;
}

// Another release may have accepted what this one refuses, or fitted where this one does not.
bool says_nothing(const Error& error, const Provenance& run) {
  return run.source && !is_of_this_release(run) &&
         (error.kind == ErrorKind::input || error.kind == ErrorKind::limit ||
          error.kind == ErrorKind::memory);
}

SourceCheck check_qasm(const VerifiedRun& run, const std::filesystem::path& source,
                       const DeviceOptions& device) {
  Source text = read_source(source);
  try {
    return check_program(run, compile_program(std::move(text), recorded_options(run.statement)),
                         is_of_this_release(run.statement), device);
  } catch (const Error& error) {
    if (!run.statement.source && error.kind == ErrorKind::usage) {
      return not_checked("it has inputs, and the run of a bare op-log does not record their values");
    }
    throw;
  }
}

// Shots are exact, so there is no state to compare and no bound to allow for.
SourceCheck check_stim(const VerifiedBatch& run, const std::filesystem::path& source) {
  const auto& log = std::get<frames::Oplog>(run.log);
  const StimProgram program = load_stim_program(source);
  if (program.log == log) return {.outcome = Outcome::same_exact_oplog};
  if (is_of_this_release(run.statement)) throw mismatch(source, "it compiles to another op-log");
  const frames::Totals theirs = validate(log), ours = validate(program.log);
  if (theirs.records != ours.records || theirs.detectors != ours.detectors ||
      log.observables != program.log.observables)
    throw mismatch(source, "its measurements, detectors or observables are different");
  return not_checked(
      "it compiles to another op-log here, and the run's is not known to be from this release");
}

SourceCheck check_couplings(const VerifiedBatch& run, const std::filesystem::path& source) {
  const auto& log = std::get<temper::Oplog>(run.log);
  if (log.couplings.empty()) throw mismatch(source, "its samples draw their couplings from a seed");
  if (temper::read_couplings(temper::load_couplings(source), log.lattice) != log.couplings)
    throw mismatch(source, "its couplings are different");
  return {.outcome = Outcome::same_couplings};
}

}  // namespace

SourceCheck check_source(const Verified& verified, const std::filesystem::path& source,
                         const DeviceOptions& device) {
  const auto* run = std::get_if<VerifiedRun>(&verified);
  const auto* batch = std::get_if<VerifiedBatch>(&verified);
  if (run == nullptr && batch == nullptr) throw mismatch(source, "the certificate is not that of a run");
  try {
    if (run != nullptr) return check_qasm(*run, source, device);
    return batch->statement.is_frames() ? check_stim(*batch, source) : check_couplings(*batch, source);
  } catch (const Error& error) {
    if (!says_nothing(error,
                      run != nullptr ? static_cast<const Provenance&>(run->statement) : batch->statement))
      throw;
    return not_checked(fmt::format("this release cannot run it: {}", error.what()));
  }
}

}  // namespace ketseal
