#include <nanobind/stl/unique_ptr.h>

#include "api/frames/sample.h"
#include "python/bindings.h"

namespace ketseal::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

// A row for each shot, and which of its bits. The rows are packed if the flag is set.
using Table = nb::ndarray<uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Tables = std::vector<std::tuple<Table, ShotPart, bool>>;

std::vector<ShotBuffer> buffers_of(const Tables& tables) {
  std::vector<ShotBuffer> buffers;
  for (const auto& [table, part, bit_packed] : tables)
    buffers.push_back({{table.data(), table.size()}, part, bit_packed});
  return buffers;
}

std::unique_ptr<ShotSampler> open_sampler(const StimProgram& program, const SampleOptions& options) {
  return without_gil([&](const Monitor& monitor) {
    return std::make_unique<ShotSampler>(
        program.log, SamplerOptions{options.request, options.device, options.shots}, monitor);
  });
}

void fill_tables(ShotSampler& sampler, uint64_t seed, uint64_t first, uint64_t count, const Tables& tables) {
  const std::vector<ShotBuffer> buffers = buffers_of(tables);
  without_gil([&](const Monitor& monitor) { sampler.fill({seed, first, count}, buffers, monitor); });
}

std::optional<Path> write_shots(const StimProgram& program, const SampleOptions& options) {
  return without_gil([&](const Monitor& monitor) { return sample(program, options, monitor).certificate; });
}

// The very bytes that the certificate covers, as in the format b8.
Array<uint8_t> signed_rows(const StimProgram& program, SampleOptions options) {
  std::vector<uint8_t> rows;
  rows.reserve(options.shots * frames::shape_of(program.log, options.request).row_bytes());
  const Sink keep = [&](std::string_view bytes) { rows.insert(rows.end(), bytes.begin(), bytes.end()); };
  options.output = {keep, shots::Format::b8};
  write_shots(program, options);
  return to_array(std::move(rows));
}

void bind_program(nb::module_& module) {
  nb::class_<StimProgram>(module, "StimProgram")
      .def("bits",
           [](const StimProgram& program) {
             const frames::Totals totals = frames::validate(program.log);
             return std::tuple(totals.records, totals.detectors, program.log.observables);
           })
      .def(
          "save",
          [](const StimProgram& program, const Path& path, Overwrite overwrite) {
            return save_oplog(program, path, overwrite);
          },
          nb::call_guard<nb::gil_scoped_release>());
  module.def("load_stim_program", load_stim_program, nb::call_guard<nb::gil_scoped_release>());
  module.def(
      "compile_stim_text",
      [](std::string text) {
        return compile_stim_program({"<text>", std::move(text)});
      },
      nb::call_guard<nb::gil_scoped_release>());
}

void bind_options(nb::module_& module) {
  nb::enum_<frames::Output>(module, "Output")
      .value("measurements", frames::Output::measurements)
      .value("detectors", frames::Output::detectors)
      .value("detectors_and_observables", frames::Output::detectors_and_observables);
  nb::enum_<ShotPart>(module, "ShotPart")
      .value("all", ShotPart::all)
      .value("detectors", ShotPart::detectors)
      .value("observables", ShotPart::observables);
  nb::class_<frames::Request>(module, "Request")
      .def(nb::init<>())
      .def_rw("output", &frames::Request::output)
      .def_rw("skip_reference", &frames::Request::skip_reference)
      .def_rw("sweep", &frames::Request::sweep);
  nb::class_<ShotOutput>(module, "ShotOutput");
  module.def("shot_output", [](const Path& path, const std::string& format) {
    return ShotOutput{path, shot_format(format)};
  });
  nb::class_<SampleOptions>(module, "SampleOptions")
      .def(nb::init<>())
      .def_rw("request", &SampleOptions::request)
      .def_rw("shots", &SampleOptions::shots)
      .def_rw("first_shot", &SampleOptions::first_shot)
      .def_rw("seed", &SampleOptions::seed)
      .def_rw("output", &SampleOptions::output)
      .def_rw("observables_output", &SampleOptions::observables_output)
      .def_rw("observables_first", &SampleOptions::observables_first)
      .def_rw("signing", &SampleOptions::signing)
      .def_rw("overwrite", &SampleOptions::overwrite)
      .def_rw("device", &SampleOptions::device);
}

}  // namespace

shots::Format shot_format(const std::string& name) {
  if (const auto named = shots::format_named(name)) return *named;
  throw Error(ErrorKind::usage, "found '" + name + "', expected " + std::string(shots::kFormatNames));
}

void bind_frames(nb::module_& module) {
  bind_program(module);
  bind_options(module);
  nb::class_<ShotSampler>(module, "ShotSampler")
      .def("fill", fill_tables, "seed"_a, "first"_a, "count"_a, "tables"_a.noconvert());
  module.def("open_sampler", open_sampler, nb::keep_alive<0, 1>());
  module.def("write_shots", write_shots);
  module.def("signed_rows", signed_rows);
}

}  // namespace ketseal::python
