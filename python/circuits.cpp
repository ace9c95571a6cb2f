#include <algorithm>

#include "api/circuit.h"
#include "oplog/spelling.h"
#include "python/bindings.h"
#include "support/error.h"

namespace ketseal::python {
namespace {

using namespace nb::literals;

using Numbers = nb::ndarray<const Complex, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Qubits = std::vector<Qubit>;
// As in an op-log: a constant, the first bit and the count of a range, or an operator's name.
using Tokens = std::vector<std::variant<uint64_t, std::pair<uint32_t, uint32_t>, std::string>>;
// As Qiskit lists them: the axes, their qubits and the coefficient.
using Terms = std::vector<std::tuple<std::string, Qubits, double>>;

Expression expression_of(const Tokens& tokens) {
  Expression expression;
  for (const auto& token : tokens) {
    if (const auto* constant = std::get_if<0>(&token)) {
      expression.emplace_back(static_cast<int64_t>(*constant));
    } else if (const auto* range = std::get_if<1>(&token)) {
      expression.emplace_back(BitRange{range->first, range->second});
    } else {
      const auto* name = std::ranges::find(kOperatorNames, std::get<2>(token));
      if (name == kOperatorNames.end()) throw Error(ErrorKind::input, "there is no such operator");
      expression.emplace_back(static_cast<Operator>(name - kOperatorNames.begin()));
    }
  }
  return expression;
}

Observable observable_of(const Terms& terms) {
  Observable observable;
  for (const auto& [axes, qubits, coefficient] : terms) {
    if (axes.size() != qubits.size())
      throw Error(ErrorKind::input, "expected a qubit for each axis of a term");
    PauliTerm& term = observable.terms.emplace_back(PauliTerm{coefficient});
    for (size_t k = 0; k < axes.size(); ++k) term.factors.push_back({axes[k], qubits[k]});
  }
  check_terms(observable);
  return observable;
}

CircuitBuilder new_builder(uint32_t qubits, const std::vector<std::pair<std::string, uint32_t>>& sizes) {
  std::vector<Register> registers;
  for (const auto& [name, bits] : sizes) registers.push_back({name, bits});
  return CircuitBuilder(qubits, std::move(registers));
}

template <auto Add>
void add_numbers(CircuitBuilder& builder, const Numbers& numbers, const Qubits& qubits,
                 const Modifiers& modifiers) {
  std::vector<Complex> copy(numbers.data(), numbers.data() + numbers.size());
  const nb::gil_scoped_release released;
  (builder.*Add)(std::move(copy), qubits, modifiers);
}

template <class Kind, class... Fields>
void add_op(CircuitBuilder& builder, Fields... fields) {
  builder.add(Kind{fields...});
}

void bind_builder(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter").def(nb::init<uint32_t>(), "number"_a);
  nb::class_<Modifiers>(module, "Modifiers")
      .def(nb::init<Qubits, bool>(), "controls"_a, "inverse"_a)
      .def_ro("controls", &Modifiers::controls)
      .def_ro("inverse", &Modifiers::inverse);
  nb::class_<CircuitBuilder>(module, "CircuitBuilder")
      .def("gate", &CircuitBuilder::gate)
      .def("matrix", add_numbers<&CircuitBuilder::matrix>)
      .def("prepare", add_numbers<&CircuitBuilder::prepare>)
      .def("evolve", &CircuitBuilder::evolve, nb::call_guard<nb::gil_scoped_release>())
      .def("measure", add_op<Measure, Qubit, uint32_t>)
      .def("reset", add_op<Reset, Qubit>)
      .def("store",
           [](CircuitBuilder& builder, uint32_t first, uint32_t count, const Tokens& value) {
             builder.add(Set{{first, count}, expression_of(value)});
           })
      .def("begin_if",
           [](CircuitBuilder& builder, const Tokens& test) { builder.add(If{expression_of(test)}); })
      .def("begin_else", add_op<Else>)
      .def("begin_loop", add_op<Loop, uint32_t>)
      .def("leave_loops", add_op<Break, uint32_t>)
      .def("end", add_op<End>)
      .def("add_scratch", &CircuitBuilder::add_scratch)
      .def("at_zero", &CircuitBuilder::at_zero);
  module.def("new_builder", new_builder);
}

void bind_programs(nb::module_& module) {
  nb::class_<CompileOptions>(module, "CompileOptions")
      .def(nb::init<>())
      .def_rw("width", &CompileOptions::width)
      .def_rw("tolerance", &CompileOptions::tolerance)
      .def_rw("max_trips", &CompileOptions::max_trips)
      .def_rw("parameters", &CompileOptions::parameters)
      .def_rw("fuse", &CompileOptions::fuse);
  nb::class_<Program>(module, "Program")
      .def_prop_ro("qubits", [](const Program& program) { return program.log.header.layout.size(); })
      .def_prop_ro("width", [](const Program& program) { return program.log.header.width; })
      .def_prop_ro("ops", [](const Program& program) { return program.log.ops.size(); })
      .def_prop_ro("error_bound", [](const Program& program) { return program.error_bound.total; })
      .def(
          "digest", [](const Program& program) { return oplog_digest(program.log); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("save", save_oplog, nb::call_guard<nb::gil_scoped_release>());

  module.def("load_program", [](const std::filesystem::path& path, const CompileOptions& options) {
    validate(options);
    return without_gil([&](const Monitor& monitor) { return load_program(path, options, monitor); });
  });
  module.def("compile_text", [](const std::string& text, const CompileOptions& options) {
    validate(options);
    return without_gil([&](const Monitor& monitor) {
      return compile_program({"<text>", text}, options, monitor);
    });
  });
  module.def("compile_circuit", [](const CircuitBuilder& circuit, const std::vector<double>& values,
                                   const CompileOptions& options) {
    return without_gil([&](const Monitor&) { return compile_program(circuit, values, options); });
  });
}

}  // namespace

void bind_circuits(nb::module_& module) {
  nb::class_<Observable>(module, "Observable").def("__str__", to_text);
  module.def("load_observable", load_observable);
  module.def("observable_of", observable_of);
  bind_builder(module);
  bind_programs(module);
}

}  // namespace ketseal::python
