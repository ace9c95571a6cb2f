#include "api/run.h"

#include <fmt/core.h>

#include "api/bounds.h"
#include "api/checkpoint.h"
#include "api/long_job.h"
#include "api/npy.h"
#include "api/probing.h"
#include "api/watch.h"
#include "engine/engine.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {
namespace {

Request request_for(const RunOptions& options, bool dynamic, bool writes_state) {
  Request request{.shots = options.shots,
                  .memory = options.memory,
                  .likely = options.likely,
                  .amplitudes = options.amplitudes,
                  .observables = options.observables};
  const bool asks_nothing = options.shots == 0 && options.likely == 0 && options.amplitudes.empty() &&
                            options.observables.empty() && !writes_state;
  if (asks_nothing && !dynamic) request.likely = kDefaultLikelyOutcomes;
  if (dynamic && options.shots == 0 && (asks_nothing || !options.observables.empty())) {
    request.shots = kDefaultShots;
  }
  return request;
}

std::vector<ProbedImplementation> probe_ranks(Device& device, uint32_t width) {
  auto* spread = dynamic_cast<SpreadDevice*>(&device);
  return spread != nullptr ? spread->probe_ranks() : std::vector{probe_for_run(device, width)};
}

// The state goes into `drafts`, since a later branch, the device or the signing may still fail.
Results simulate_program(Device& device, const Program& program, const Request& request,
                         const RunOptions& options, Watch watch, Drafts& drafts) {
  EngineOptions engine = watch.engine_options();
  const auto write_state = [&](State& state, const Sink& sink) {
    write_npy(state, program.log, [&](std::string_view bytes) {
      watch.heed_stop();
      sink(bytes);
    });
  };
  if (options.state) {
    engine.inspect = [&, path = *options.state](State& state) {
      drafts.write({path, std::bind_front(write_state, std::ref(state))});
    };
  }
  try {
    return simulate(device, program.log, request, engine);
  } catch (const Error& error) {
    if (error.op && program.source && std::holds_alternative<Loop>(program.log.ops.at(*error.op))) {
      throw Error(error.kind, *error.op,
                  fmt::format("a shot did not leave a loop of {} within {} trips; --max-trips allows more",
                              program.path.string(), program.options.max_trips));
    }
    if (error.kind != ErrorKind::memory || !program.rejected_bound) throw;
    const double narrow_bytes = static_cast<double>(program.log.header.state_bytes()) / 2;
    throw Error(ErrorKind::memory,
                fmt::format("{}. With --width 32 the state takes {}, and the error bound is {}", error.what(),
                            format_bytes(narrow_bytes), format_bound(*program.rejected_bound)));
  }
}

void add_floats(Run& done, const Program& program, bool dynamic) {
  const Results& results = done.results;
  for (const LikelyOutcome& outcome : results.likely) {
    done.probabilities.push_back(to_double(outcome.weight) / to_double(results.weight));
  }
  const double unit = amplitude_unit(program.log, results.weight);
  for (const Fixed& amplitude : results.amplitudes) done.amplitudes.push_back(to_complex(amplitude, unit));
  const double bound = program.error_bound.total;
  for (size_t k = 0; k < results.expectations.size(); ++k) {
    const Observable& observable = done.request.observables[k];
    const Expectation& sums = results.expectations[k];
    done.expectations.push_back(
        dynamic ? dynamic_estimate(observable, sums, done.request.shots, bound)
                : static_estimate(observable, sums, results.weight, program.log.header.width, bound));
  }
}

}  // namespace

Run run(const Program& program, const RunOptions& options, const Monitor& monitor) {
  Stopwatch stopwatch(monitor);
  const bool dynamic = is_dynamic(program.log);
  Run done{.request = request_for(options, dynamic, options.state.has_value())};
  validate(done.request, program.log);
  std::optional<Checkpoint> checkpoint;
  if (!options.checkpoint.folder.empty()) checkpoint.emplace(options.checkpoint.folder, program.log);
  // A state file changes the default results, and a resumed run keeps those that it began with.
  if (const Request begun = request_for(options, dynamic, !options.state);
      checkpoint && checkpoint->found_for(begun)) {
    validate(begun, program.log);
    done.request = begun;
  }
  done.seeded = seed_matters(program.log, done.request);
  if (done.seeded) done.request.seed = seed_for(options.seed, checkpoint);
  if (checkpoint) checkpoint->set_request(done.request);
  std::optional<Signer> signer;
  if (options.signing) signer.emplace(program, *options.signing);
  check_job_files(options, program.path, options.state, signer);
  if (options.state) require_room_for_npy(program.log.header, *options.state);
  stopwatch.finished("prepare");

  const std::unique_ptr<Device> device = options.spread ? options.spread(program.log, options, monitor)
                                                        : open_device(options.device, program.log, monitor);
  done.device = device->info();
  done.tiles = device->tile_shape(program.log.header);
  stopwatch.finished("open device");

  record_probes([&] { return probe_ranks(*device, program.log.header.width); }, signer, checkpoint);
  if (signer || checkpoint) stopwatch.finished("probe");

  Drafts drafts(options.overwrite);
  done.results = simulate_program(*device, program, done.request, options,
                                  {monitor, checkpoint ? &*checkpoint : nullptr, options}, drafts);
  add_floats(done, program, dynamic);
  if (const auto* spread = dynamic_cast<SpreadDevice*>(device.get())) done.traffic = spread->traffic();
  stopwatch.finished("simulate");

  drafts.publish([&] {
    if (signer) done.certificate = signer->sign_run(done.request, done.results, options.overwrite);
  });
  if (signer) stopwatch.finished("sign");
  return done;
}

void remove_checkpoint(const Checkpointing& checkpoint) {
  if (!checkpoint.folder.empty()) std::filesystem::remove(Checkpoint::file_in(checkpoint.folder));
}

}  // namespace ketseal
