#include "api/temper/temper.h"

#include "python/bindings.h"

namespace ketseal::python {
namespace {

using Path = std::filesystem::path;
using temper::Model;
using temper::Row;

// A value for each temperature, under the names that the command's JSON has.
std::map<std::string, std::vector<double>> columns_of(const temper::Run& run) {
  std::map<std::string, std::vector<double>> columns;
  for (const Row& row : run.rows) {
    columns["betas"].push_back(row.beta);
    for (size_t k = 0; k < row.averages.size(); ++k) {
      const std::string name(temper::kQuantityNames.at(k));
      columns[name].push_back(row.averages.at(k).value);
      columns[name + "_error"].push_back(row.averages.at(k).error);
    }
    columns["exchange_rate"].push_back(row.exchange_rate);
    columns["drift"].push_back(row.drift);
  }
  return columns;
}

std::map<std::string, std::vector<std::string>> sums_of(const temper::Run& run) {
  std::map<std::string, std::vector<std::string>> columns;
  for (const auto& sums : run.totals.sums) {
    for (size_t k = 0; k < sums.size(); ++k)
      columns[std::string(temper::kSumNames.at(k))].push_back(to_decimal(sums.at(k)));
  }
  return columns;
}

temper::Run run_to_the_end(const temper::Oplog& log, const temper::RunOptions& options) {
  return without_gil([&](const Monitor& monitor) {
    temper::Run run = temper::run(log, options, monitor);
    remove_checkpoint(options.checkpoint);
    return run;
  });
}

void bind_model(nb::module_& module) {
  nb::class_<temper::Lattice>(module, "Lattice").def_ro("sides", &temper::Lattice::sides);
  nb::class_<temper::Field>(module, "Field")
      .def_ro("numerator", &temper::Field::numerator)
      .def_ro("denominator", &temper::Field::denominator);
  nb::class_<Source>(module, "Source").def(nb::init<Path, std::string>());
  module.def("parse_lattice", temper::parse_lattice);
  module.def("parse_field", temper::parse_field);
  module.def("parse_betas", temper::parse_betas);
  module.def("load_couplings", temper::load_couplings, nb::call_guard<nb::gil_scoped_release>());
  nb::class_<Model>(module, "Model")
      .def(nb::init<>())
      .def_rw("lattice", &Model::lattice)
      .def_rw("couplings", &Model::couplings)
      .def_rw("disorder_seed", &Model::disorder_seed)
      .def_rw("field", &Model::field)
      .def_rw("betas", &Model::betas)
      .def_rw("sweeps", &Model::sweeps)
      .def_rw("warmup", &Model::warmup)
      .def_rw("period", &Model::period);
  nb::class_<temper::Schedule>(module, "Schedule")
      .def_ro("sweeps", &temper::Schedule::sweeps)
      .def_ro("warmup", &temper::Schedule::warmup)
      .def_ro("period", &temper::Schedule::period)
      .def_prop_ro("measured_rounds", &temper::Schedule::measured_rounds);
  nb::class_<temper::Oplog>(module, "TemperOplog")
      .def_ro("lattice", &temper::Oplog::lattice)
      .def_ro("field", &temper::Oplog::field)
      .def_ro("schedule", &temper::Oplog::schedule);
  module.def("compile_model", temper::compile, nb::call_guard<nb::gil_scoped_release>());
  module.def("load_temper_oplog", temper::load_oplog, nb::call_guard<nb::gil_scoped_release>());
}

void bind_run(nb::module_& module) {
  using Options = temper::RunOptions;
  using temper::Run;
  nb::class_<Checkpointing>(module, "Checkpointing")
      .def(nb::init<>())
      .def_rw("folder", &Checkpointing::folder)
      .def_prop_rw(
          "checkpoint_every", [](const Checkpointing& one) { return one.interval.count(); },
          [](Checkpointing& one, uint32_t seconds) { one.interval = std::chrono::seconds(seconds); });
  nb::class_<Options>(module, "TemperOptions")
      .def(nb::init<>())
      .def_rw("samples", &Options::samples)
      .def_rw("first_sample", &Options::first_sample)
      .def_rw("seed", &Options::seed)
      .def_rw("csv", &Options::csv)
      .def_rw("signing", &Options::signing)
      .def_rw("oplog_path", &Options::oplog_path)
      .def_rw("inputs", &Options::inputs)
      .def_rw("overwrite", &Options::overwrite)
      .def_rw("device", &Options::device)
      .def_rw("checkpoint", &Options::checkpoint);
  nb::class_<Run>(module, "TemperRun")
      .def_prop_ro("seed", [](const Run& run) { return run.samples.seed; })
      .def_prop_ro("lowest_sample", [](const Run& run) { return run.totals.lowest_sample; })
      .def_prop_ro("round_trips", [](const Run& run) { return run.totals.round_trips; })
      .def_ro("state_digest", &Run::state_digest)
      .def_ro("lowest_energy", &Run::lowest_energy)
      .def_ro("lowest_spins", &Run::lowest_spins)
      .def_ro("doubts", &Run::doubts)
      .def_ro("device", &Run::device)
      .def_ro("certificate", &Run::certificate)
      .def("columns", columns_of)
      .def("sums", sums_of);
  module.def("temper", run_to_the_end);
}

}  // namespace

void bind_temper(nb::module_& module) {
  bind_model(module);
  bind_run(module);
}

}  // namespace ketseal::python
