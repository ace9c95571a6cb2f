#include "api/archive.h"
#include "api/seed.h"
#include "api/statevector.h"
#include "api/sweep.h"
#include "python/bindings.h"

namespace ketseal::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;
using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Passphrase given(const std::optional<std::string>& passphrase) {
  return passphrase ? Passphrase([text = *passphrase] { return text; }) : Passphrase();
}

std::vector<std::string> keys_of(const RunRecord& record, const Outcomes& outcomes) {
  const Readout readout(record.header);
  std::vector<std::string> keys(outcomes.size());
  for (size_t k = 0; k < keys.size(); ++k) readout.append_key(keys[k], outcomes[k]);
  return keys;
}

std::vector<std::string> likely_keys(const RunRecord& record) {
  std::vector<std::string> keys;
  for (const LikelyOutcome& outcome : record.run.results.likely) keys.push_back(outcome.key);
  return keys;
}

// Row k of the table has the values of point k.
std::vector<RunRecord> sweep(const CircuitBuilder& circuit, const Table& values,
                             std::vector<std::vector<uint32_t>> observables, const SweepOptions& options) {
  observables.resize(values.shape(0));
  std::vector<SweepPoint> points;
  for (size_t k = 0; k < observables.size(); ++k) {
    const double* row = values.data() + k * values.shape(1);
    points.push_back({{row, row + values.shape(1)}, std::move(observables[k])});
  }
  return without_gil([&](const Monitor& monitor) { return run_sweep(circuit, points, options, monitor); });
}

void bind_options(nb::module_& module) {
  with_threads<DeviceOptions>({module, "DeviceOptions"}).def_rw("device", &DeviceOptions::device);
  nb::class_<Signing>(module, "Signing")
      .def(
          "__init__",
          [](Signing* signing, const Path& key, const Path& base, const std::optional<Path>& conformance,
             const std::optional<std::string>& passphrase) {
            new (signing) Signing{key, base, conformance, given(passphrase)};
          },
          "key"_a, "base"_a, "conformance"_a.none(), "passphrase"_a.none());
  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init<>())
      .def_rw("shots", &RunOptions::shots)
      .def_rw("seed", &RunOptions::seed)
      .def_rw("memory", &RunOptions::memory)
      .def_rw("likely", &RunOptions::likely)
      .def_rw("amplitudes", &RunOptions::amplitudes)
      .def_rw("observables", &RunOptions::observables)
      .def_rw("signing", &RunOptions::signing)
      .def_rw("overwrite", &RunOptions::overwrite)
      .def_rw("device", &RunOptions::device);
  nb::class_<SweepPlace>(module, "SweepPlace").def(nb::init<uint64_t, uint64_t>(), "call"_a, "circuit"_a);
  nb::class_<SweepOptions>(module, "SweepOptions")
      .def(nb::init<>())
      .def_rw("compile", &SweepOptions::compile)
      .def_rw("run", &SweepOptions::run)
      .def_rw("place", &SweepOptions::place)
      .def_rw("precision", &SweepOptions::precision);
}

void bind_results(nb::module_& module) {
  nb::class_<Implementation>(module, "Implementation")
      .def_ro("implementation_id", &Implementation::implementation_id)
      .def_ro("build_id", &Implementation::build_id)
      .def_ro("device", &Implementation::device)
      .def_ro("device_type", &Implementation::device_type)
      .def_ro("driver", &Implementation::driver)
      .def_ro("variant", &Implementation::variant);
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("id", &DeviceInfo::id)
      .def_ro("implementation", &DeviceInfo::implementation);
  nb::class_<Estimate>(module, "Estimate")
      .def_ro("value", &Estimate::value)
      .def_ro("bound", &Estimate::bound)
      .def_ro("standard_error", &Estimate::standard_error);
  nb::class_<Run>(module, "Run")
      .def_prop_ro("state_digest", [](const Run& run) { return run.results.state_digest; })
      .def_prop_ro("seed",
                   [](const Run& run) { return run.seeded ? std::optional(run.request.seed) : std::nullopt; })
      .def_prop_ro("shots", [](const Run& run) { return run.request.shots; })
      .def_prop_ro("counts", [](const Run& run) { return run.results.counts.shots; })
      .def_prop_ro("indices", [](const Run& run) { return run.request.amplitudes; })
      .def_prop_ro("observables", [](const Run& run) { return run.request.observables; })
      .def_ro("probabilities", &Run::probabilities)
      .def_ro("amplitudes", &Run::amplitudes)
      .def_ro("expectations", &Run::expectations)
      .def_ro("device", &Run::device)
      .def_ro("certificate", &Run::certificate);
  nb::class_<RunRecord>(module, "RunRecord")
      .def_ro("run", &RunRecord::run)
      .def_ro("error_bound", &RunRecord::error_bound)
      .def_prop_ro("width", [](const RunRecord& record) { return record.header.width; })
      .def_prop_ro("has_registers", [](const RunRecord& record) { return !record.header.registers.empty(); })
      .def("count_keys",
           [](const RunRecord& record) { return keys_of(record, record.run.results.counts.outcomes); })
      .def("memory_keys", [](const RunRecord& record) { return keys_of(record, record.run.results.memory); })
      .def("likely_keys", likely_keys)
      .def("pack_shots", [](const RunRecord& record, const std::vector<uint32_t>& bits) {
        return to_array(pack_shots(record, bits));
      });
}

}  // namespace

void bind_runs(nb::module_& module) {
  bind_options(module);
  bind_results(module);
  module.def("fresh_seed", fresh_seed);
  module.def("list_devices", list_devices, nb::call_guard<nb::gil_scoped_release>());
  module.def("run", [](const Program& program, const RunOptions& options) {
    return without_gil([&](const Monitor& monitor) { return record_run(program, options, monitor); });
  });
  module.def("statevector", [](const Program& program, const RunOptions& options) {
    return to_array(without_gil(
        [&](const Monitor& monitor) { return statevector(program, options.seed, options.device, monitor); }));
  });
  module.def("sweep", sweep);
  module.def("new_job_folder", new_job_folder);
  module.def("load_runs",
             [](const Path& folder, const std::vector<Path>& public_keys, const DeviceOptions& device) {
               return without_gil([&](const Monitor& monitor) {
                 return load_runs(folder, {public_keys, device}, monitor);
               });
             });
}

}  // namespace ketseal::python
