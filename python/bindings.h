#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <memory>
#include <vector>

#include "api/monitor.h"
#include "oplog/shots/format.h"
#include "support/error.h"

// The private module ketseal._core: the library's records and functions, one for one.
namespace ketseal::python {

namespace nb = nanobind;

void bind_circuits(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_temper(nb::module_& module);
void bind_evidence(nb::module_& module);

// Throws a usage error unless one of Stim's formats has this name.
shots::Format shot_format(const std::string& name);

// Messages quote the user's files, which need not be UTF-8.
inline nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

// Logs the notes of a job, and lets Python's signal handlers run. What they raise stops the job.
class Interpreter {
 public:
  Monitor monitor();
  // Throws what a handler has raised, if anything.
  void raise_pending() const;

 private:
  std::exception_ptr raised_;
};

// Calls job(monitor) while other Python threads run.
template <class Job>
auto without_gil(const Job& job) {
  Interpreter interpreter;
  try {
    const nb::gil_scoped_release released;
    return job(interpreter.monitor());
  } catch (const Error&) {
    interpreter.raise_pending();
    throw;
  }
}

template <class Number>
using Array = nb::ndarray<nb::numpy, Number, nb::ndim<1>>;

template <class Number>
Array<Number> to_array(std::vector<Number> numbers) {
  auto owned = std::make_unique<std::vector<Number>>(std::move(numbers));
  std::vector<Number>& kept = *owned;
  const nb::capsule owner(owned.release(),
                          [](void* pointer) noexcept { delete static_cast<std::vector<Number>*>(pointer); });
  return Array<Number>(kept.data(), {kept.size()}, owner);
}

// The member `threads` of some options, with the command line's limit.
template <class Options>
nb::class_<Options> with_threads(nb::class_<Options> options) {
  const auto set = [](Options& target, unsigned threads) {
    if (threads > 1024) throw Error(ErrorKind::usage, "threads: expected at most 1024");
    target.threads = threads;
  };
  return options.def(nb::init<>())
      .def_prop_rw(
          "threads", [](const Options& source) { return source.threads; }, set);
}

}  // namespace ketseal::python
