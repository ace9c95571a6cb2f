#include <filesystem>

#include "api/bounds.h"
#include "api/version.h"
#include "python/bindings.h"
#include "support/files.h"

namespace ketseal::python {
namespace {

void raise(const Error& error) {
  const nb::object type = nb::module_::import_("ketseal._error").attr("Error");
  nb::object position = nb::none();
  if (const auto& at = error.position) position = nb::make_tuple(text_of(at->file), at->line, at->column);
  PyErr_SetObject(type.ptr(), type(name_of(error.kind), text_of(error.what()), position, error.op).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise({ErrorKind::file, error.what()});
  }
}

}  // namespace

Monitor Interpreter::monitor() {
  const auto note = [](const std::string& message) {
    const nb::gil_scoped_acquire held;
    nb::module_::import_("logging").attr("getLogger")("ketseal").attr("warning")("%s", text_of(message));
  };
  const auto progress = [this](double /*done*/) {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) raised_ = std::make_exception_ptr(nb::python_error());
    return !raised_;
  };
  return {.note = note, .progress = progress};
}

void Interpreter::raise_pending() const {
  if (raised_) std::rethrow_exception(raised_);
}

}  // namespace ketseal::python

NB_MODULE(_core, module) {
  using namespace ketseal::python;
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // Qiskit's own caches may outlive the module.
  module.def("version", ketseal::version);
  module.def("format_bound", ketseal::format_bound);
  nb::enum_<ketseal::Overwrite>(module, "Overwrite")
      .value("never", ketseal::Overwrite::never)
      .value("always", ketseal::Overwrite::always);
  bind_circuits(module);
  bind_runs(module);
  bind_frames(module);
  bind_temper(module);
  bind_evidence(module);
}
