#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "compiler/qasm/expander.h"
#include "compiler/qasm/limits.h"
#include "compiler/qasm/power.h"

namespace ketseal::qasm {
namespace {

// Up to this a whole power is the gate repeated, which adds no error.
constexpr uint64_t kMostRepeats = 16;
constexpr uint64_t kStepsPerProduct = 8;
constexpr uint64_t kStepsPerPrincipalPower = 2000;
constexpr double kLargestPowerError = 1e-3;

// Qiskit declares these as opaque gates in OpenQASM 2.
bool is_delay(std::string_view name) {
  constexpr std::string_view kNumbered = "delay_";
  return name == "delay" ||
         (name.starts_with(kNumbered) && name.size() > kNumbered.size() &&
          name.find_first_not_of("0123456789", kNumbered.size()) == std::string_view::npos);
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& matches) {
  return matches(expr) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return contains(operand, matches); });
}

bool is_imaginary(const Expr& expr) {
  return expr.kind == Expr::Kind::imaginary;
}

// Qiskit writes initialize() as such a gate, and passes it the complex amplitudes all the same.
bool ignores_parameters(const GateDefinition& gate) {
  const std::set<Name> parameters(gate.parameters.begin(), gate.parameters.end());
  const auto is_parameter = [&](const Expr& expr) {
    return expr.kind == Expr::Kind::name && parameters.contains(expr.name);
  };
  return std::ranges::all_of(gate.body, [&](const Statement& statement) {
    const auto* call = std::get_if<GateCall>(&statement.node);
    if (call == nullptr) return std::holds_alternative<ResetQubits>(statement.node);
    return call->modifiers.empty() && std::ranges::none_of(call->arguments, [&](const Expr& expr) {
             return contains(expr, is_parameter);
           });
  });
}

bool has_duplicate(std::vector<uint32_t>& numbers) {
  std::ranges::sort(numbers);
  return std::ranges::adjacent_find(numbers) != numbers.end();
}

Unitary standard_unitary(const StandardGate& gate, std::span<const Real> arguments,
                         std::span<const Qubit> qubits) {
  const auto controls = qubits.first(gate.controls), targets = qubits.subspan(gate.controls, gate.targets);
  GateMatrix matrix = gate.matrix(arguments);
  return {{targets.begin(), targets.end()},
          {controls.begin(), controls.end()},
          std::move(matrix.entries),
          matrix.error};
}

// Gates that are to be applied several times over.
struct Repetition {
  std::vector<Unitary> gates;
  uint64_t times = 1;

  bool collapse() {
    std::optional<Unitary> one = as_one_gate(gates);
    if (!one) return false;
    gates = {whole_power(std::move(*one), std::exchange(times, 1))};
    return true;
  }
};

}  // namespace

void Expander::define(GateDefinition definition) {
  const Definitions& known = definitions(definition.name);
  if (known.gate != nullptr || known.subroutine != nullptr) {
    fail(fmt::format("{} is already defined", quoted(definition.name)));
  }
  const double size = check_body(definition);
  const Name name = definition.name;
  const bool ignores = ignores_parameters(definition);
  definitions(name).gate =
      &gates_.emplace_back(UserGate{std::move(definition), gates_.size(), size, ignores});
}

// Finds the plain mistakes even in a gate that is never used, and gives its size.
double Expander::check_body(const GateDefinition& definition) {
  const Scopes::Guard scope(scopes_, true);
  for (const Name name : definition.parameters) bind(name, Real{});
  for (const Name name : definition.qubits) bind(name, Place{{Base::qubit, 1}});
  std::vector<Name> qubits = definition.qubits;
  std::ranges::sort(qubits);
  double size = 1;
  for (const Statement& statement : definition.body) {
    const auto* call = std::get_if<GateCall>(&statement.node);
    if (call == nullptr) continue;
    here_ = statement.at;
    const Definitions known = definitions(call->name);
    if (call->name == definition.name && find_standard_gate(sources_.spelling(call->name)) == nullptr) {
      fail(fmt::format("the gate {} cannot call itself", quoted(call->name)));
    }
    if (known.subroutine != nullptr)
      fail(fmt::format("a gate cannot call the subroutine {}", quoted(call->name)));
    const Callee callee = find_gate(*call);
    size += callee.user != nullptr ? callee.user->size : 1;
    for (const Expr& operand : call->operands) {
      here_ = operand.at;
      if (operand.kind != Expr::Kind::name || !std::ranges::binary_search(qubits, operand.name)) {
        fail(fmt::format("expected one of the qubits that the gate {} takes", quoted(definition.name)));
      }
    }
  }
  return size;
}

Expander::Callee Expander::find_gate(const GateCall& call) {
  Definitions& known = definitions(call.name);
  Callee callee;
  if (known.gate != nullptr && (current_gate_ == nullptr || known.gate->number < current_gate_->number)) {
    callee = {known.gate, nullptr, known.gate->definition.parameters.size(),
              known.gate->definition.qubits.size()};
  } else {
    if (known.standard == nullptr) known.standard = find_standard_gate(sources_.spelling(call.name));
    if (known.standard == nullptr) fail(fmt::format("there is no gate named {}", quoted(call.name)));
    callee = {nullptr, known.standard, known.standard->parameters,
              known.standard->controls + known.standard->targets};
  }
  if (call.arguments.size() != callee.parameters) {
    fail(fmt::format("{} takes {}, found {}", quoted(call.name), counted(callee.parameters, "parameter"),
                     call.arguments.size()));
  }
  return callee;
}

// Gives each control's sense, true for `ctrl`. Controls commute with powers, which are listed innermost
// first.
std::vector<bool> Expander::read_modifiers(const GateCall& call, Powers& powers) {
  std::vector<bool> senses;
  for (const Modifier& modifier : call.modifiers) {
    spend(1);
    if (modifier.kind == Modifier::Kind::inv || modifier.kind == Modifier::Kind::pow) {
      powers.push_back(modifier.argument ? angle_of(*modifier.argument, Division::real) : real_of(-1.0));
      continue;
    }
    const int64_t count = modifier.argument ? known_integer(*modifier.argument, "a number of controls") : 1;
    if (count < 1 || static_cast<uint64_t>(count) > call.operands.size() - senses.size()) {
      fail(fmt::format("found {} as a number of controls, expected at least 1 and an operand for each",
                       count));
    }
    senses.insert(senses.end(), static_cast<size_t>(count), modifier.kind == Modifier::Kind::ctrl);
  }
  std::ranges::reverse(powers);
  return senses;
}

void Expander::run(const GateCall& call) {
  const Location at = here_;
  if (const Subroutine* subroutine = definitions(call.name).subroutine) {
    if (!call.modifiers.empty() || !call.operands.empty()) {
      fail(fmt::format("{} is a subroutine: it takes no modifiers, and its qubits go in the brackets",
                       quoted(call.name)));
    }
    this->call(*subroutine, call.arguments);
    return;
  }
  const Callee callee = find_gate(call);
  if (gate_scratch_.size() <= depth_) gate_scratch_.resize(depth_ + 1);
  GateScratch& scratch = gate_scratch_[depth_];
  Powers powers;
  const std::vector<bool> senses = read_modifiers(call, powers);
  const auto is_label = [this](const Expr& expr) {
    return expr.kind == Expr::Kind::name &&
           sources_.spelling(expr.name).find_first_not_of("IXYZ") == std::string_view::npos;
  };
  scratch.arguments.clear();
  for (const Expr& argument : call.arguments) {
    // Qiskit passes complex amplitudes to `initialize` and a label such as XYZ to `pauli`, which use neither.
    const bool is_skipped = callee.user != nullptr && callee.user->ignores_parameters &&
                            (contains(argument, is_imaginary) || is_label(argument));
    scratch.arguments.push_back(is_skipped ? Real{} : angle_of(argument));
  }

  here_ = at;
  const size_t qubits = senses.size() + callee.qubits;
  const bool is_phase = callee.standard != nullptr && callee.qubits == 0;  // It may name any qubits.
  if (call.operands.size() != qubits && !is_phase) {
    fail(fmt::format("{} takes {}{}, found {}", quoted(call.name), counted(qubits, "qubit"),
                     senses.empty() ? "" : " with its controls", call.operands.size()));
  }
  scratch.operands.clear();
  for (const Expr& operand : call.operands) scratch.operands.push_back(locate_qubits(operand));
  const uint32_t repeats = broadcast_size(call, scratch.operands);
  for (uint32_t k = 0; k < repeats; ++k) {
    here_ = at;
    spend(call.operands.size() + call.arguments.size());
    scratch.qubits.clear();
    for (const Place& operand : scratch.operands)
      scratch.qubits.push_back(operand.at(operand.type.is_sized ? k : 0));
    if (scratch.qubits.size() > 1 && has_duplicate(sorted_qubits_ = scratch.qubits)) {
      fail(fmt::format("{} is given the same qubit twice", quoted(call.name)));
    }
    if (call.modifiers.empty()) {
      apply_gate(callee, scratch.arguments, scratch.qubits);
    } else {
      apply_modified(callee, senses, powers, scratch.arguments, scratch.qubits);
    }
  }
}

// A gate is repeated along the registers among its operands.
uint32_t Expander::broadcast_size(const GateCall& call, std::span<const Place> operands) {
  std::optional<uint32_t> size;
  for (size_t k = 0; k < operands.size(); ++k) {
    const Type& type = operands[k].type;
    if (!type.is_sized) continue;
    if (size && *size != type.width) {
      here_ = call.operands[k].at;
      fail(fmt::format("found a register of {}, expected {} like the one before it",
                       counted(type.width, "qubit"), *size));
    }
    size = type.width;
  }
  return size.value_or(1);
}

void Expander::apply_modified(const Callee& callee, const std::vector<bool>& senses, Powers powers,
                              std::vector<Real> arguments, std::span<const Qubit> qubits) {
  const Nesting nesting(modifier_depth_);
  const auto flip_negative_controls = [&] {
    for (size_t k = 0; k < senses.size(); ++k) {
      if (!senses[k]) hold_or_add({.targets = {qubits[k]}, .matrix = {0, 1, 1, 0}});
    }
  };
  // A whole power of a rotation is a larger angle, which stays precise however large the power is.
  if (callee.standard != nullptr && callee.standard->is_rotation) {
    const auto fractional =
        std::ranges::find_if(powers, [](const Real& power) { return !as_integer(power); });
    std::for_each(powers.begin(), fractional,
                  [&](const Real& power) { arguments[0] = arguments[0] * power; });
    powers.erase(powers.begin(), fractional);
  }
  spend(kStepsPerProduct * (1 + powers.size()));
  flip_negative_controls();
  controls_.insert(controls_.end(), qubits.begin(), qubits.begin() + std::ssize(senses));
  if (powers.empty()) {
    apply_gate(callee, arguments, qubits.subspan(senses.size()));
  } else {
    apply_powers(callee, powers, arguments, qubits.subspan(senses.size()));
  }
  controls_.resize(controls_.size() - senses.size());
  flip_negative_controls();
}

void Expander::apply_powers(const Callee& callee, const Powers& powers, std::span<const Real> arguments,
                            std::span<const Qubit> qubits) {
  const Location at = here_;
  const uint64_t held_outside = held_gates_, position = output_.position();
  Repetition repetition;
  std::vector<Qubit> controls = std::exchange(controls_, {});
  std::vector<Unitary>* outer = std::exchange(held_, &repetition.gates);
  apply_gate(callee, arguments, qubits);
  held_ = outer;
  controls_ = std::move(controls);
  held_gates_ = held_outside;
  here_ = at;
  if (output_.position() != position) refuse_measured("a gate under 'inv' or 'pow'");

  for (const Real& power : powers) {
    spend(kStepsPerProduct * repetition.gates.size());
    const std::optional<int64_t> whole = as_integer(power);
    if (!whole) {
      spend(kStepsPerPrincipalPower);
      if (!repetition.collapse()) {
        fail("a fractional 'pow' is supported only for a gate on at most two qubits beside its controls");
      }
      repetition.gates[0] = principal_power(std::move(repetition.gates[0]), power);
    } else {
      if (*whole < 0) invert(repetition.gates);
      const uint64_t times = *whole < 0 ? -static_cast<uint64_t>(*whole) : static_cast<uint64_t>(*whole);
      if (times != 0 && repetition.times > UINT64_MAX / times)
        fail("the power is past the limit of 2^64", ErrorKind::limit);
      repetition.times *= times;
      if (repetition.times > kMostRepeats && repetition.collapse()) spend(kStepsPerProduct * 64);
    }
    if (!repetition.gates.empty() && !(repetition.gates[0].error < kLargestPowerError)) {
      fail("this power of the gate cannot be computed precisely enough");
    }
  }
  output_.require_room(static_cast<double>(repetition.times) * static_cast<double>(repetition.gates.size()));
  for (uint64_t k = 0; k < repetition.times && !repetition.gates.empty(); ++k) {
    for (const Unitary& gate : repetition.gates) emit(gate);
  }
}

void Expander::apply_gate(const Callee& callee, std::span<const Real> arguments,
                          std::span<const Qubit> qubits) {
  if (callee.standard != nullptr) {
    emit(standard_unitary(*callee.standard, arguments, qubits));
    return;
  }
  const GateDefinition& gate = callee.user->definition;
  if (gate.is_opaque) {
    if (is_delay(sources_.spelling(gate.name))) return;
    fail(fmt::format("{} is an opaque gate, which has no definition to simulate", quoted(gate.name)));
  }
  if (callee.user->size > static_cast<double>(kMaxSteps)) {
    fail(fmt::format("{} expands to more than the limit of {} calls", quoted(gate.name), kMaxSteps),
         ErrorKind::limit);
  }
  const Scopes::Guard scope(scopes_, true);
  for (size_t k = 0; k < arguments.size(); ++k) bind(gate.parameters[k], arguments[k]);
  for (size_t k = 0; k < qubits.size(); ++k) bind(gate.qubits[k], Place{{Base::qubit, 1}, qubits[k]});
  const UserGate* outer = std::exchange(current_gate_, callee.user);
  run(gate.body);
  current_gate_ = outer;
}

void Expander::emit(Unitary gate) {
  if (!controls_.empty()) {
    spend(controls_.size());
    gate.controls.insert(gate.controls.begin(), controls_.begin(), controls_.end());
    sorted_qubits_ = gate.controls;
    sorted_qubits_.insert(sorted_qubits_.end(), gate.targets.begin(), gate.targets.end());
    if (has_duplicate(sorted_qubits_)) fail("a gate acts on one of its own controls");
  }
  hold_or_add(std::move(gate));
}

void Expander::hold_or_add(Unitary gate) {
  gate.line = line_;
  if (held_ == nullptr) {
    output_.add(std::move(gate));
    return;
  }
  spend(1 + gate.controls.size());
  if (++held_gates_ > kMaxModifiedGates) {
    fail(fmt::format("a gate under 'inv' or 'pow' expands to more than the limit of {} gates",
                     kMaxModifiedGates),
         ErrorKind::limit);
  }
  held_->push_back(std::move(gate));
}

}  // namespace ketseal::qasm
