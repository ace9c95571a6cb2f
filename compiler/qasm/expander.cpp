#include "compiler/qasm/expander.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/qasm/limits.h"
#include "compiler/qasm/parser.h"
#include "oplog/limits.h"
#include "support/files.h"

namespace ketseal::qasm {
namespace {

// A file's own length never counts against it.
constexpr uint64_t kStepsPerByte = 8;
constexpr uint64_t kStepsPerInclude = 2000;

}  // namespace

Expander::Expander(const Source& source, const CompileOptions& options, uint64_t allowance)
    : source_(source),
      options_(options),
      sources_(dialect_of(source.path.string(), source.text)),
      output_(allowance),
      step_limit_(kMaxSteps + kStepsPerByte * source.text.size()) {}

std::optional<Circuit> Expander::expand() {
  std::optional<Circuit> circuit;
  const uint32_t main_file = sources_.borrow(source_.path.string(), source_.text);
  // Most statements make one instruction, and memory that is only reserved costs nothing.
  output_.reserve(static_cast<size_t>(std::ranges::count(source_.text, ';')));
  try {
    tracker_.open_label();
    run_file(main_file);
    tracker_.close_label();
    tracker_.flush_registers();
    if (output_.is_whole()) circuit = std::move(output_).finish(qubits_, std::move(registers_));
  } catch (const Error& error) {
    if (error.position) throw;
    throw Error(error.kind, sources_.position(here_), error.what());
  }
  for (const auto& [name, value] : options_.parameters) {
    if (inputs_.contains(name)) continue;
    std::string known;
    for (const std::string& input : inputs_) known += (known.empty() ? "" : ", ") + input;
    fail(fmt::format("--param {}: {} declares no such input; it has {}", name, source_.path.string(),
                     known.empty() ? "none" : known),
         ErrorKind::usage);
  }
  return circuit;
}

void Expander::fail(const std::string& message, ErrorKind kind) {
  throw Error(kind, message);
}

std::string Expander::counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Expander::quoted(Name name) const {
  return fmt::format("'{:.80}'", sources_.spelling(name));
}

void Expander::spend(uint64_t steps) {
  steps_ += steps;
  if (steps_ > step_limit_) {
    fail(fmt::format("expanding the program takes more than the limit of {} steps", kMaxSteps),
         ErrorKind::limit);
  }
}

// For each node of the tree, once its Nesting is in place.
void Expander::enter(Location at) {
  here_ = at;
  spend(1);
  if (depth_ > kMaxExpansionDepth) {
    fail(fmt::format("calls, blocks and expressions nest deeper than the limit of {}", kMaxExpansionDepth),
         ErrorKind::limit);
  }
}

Expander::Definitions& Expander::definitions(Name name) {
  if (name >= definitions_.size()) definitions_.resize(name + 1);
  return definitions_[name];
}

void Expander::run_file(uint32_t file) {
  Parser parser(sources_, file);
  while (std::optional<Statement> statement = parser.next()) {
    here_ = statement->at;
    if (auto* gate = std::get_if<GateDefinition>(&statement->node)) {
      define(std::move(*gate));
    } else if (auto* subroutine = std::get_if<Subroutine>(&statement->node)) {
      define(std::move(*subroutine));
    } else if (!tracker_.is_jumping()) {
      run(*statement);
    } else if (auto* declaration = std::get_if<Declaration>(&statement->node)) {
      // After `end`, a register is still part of the outcome.
      if (declaration->kind == Declaration::Kind::plain) declaration->value.reset();
      run(*statement);
    }
  }
}

void Expander::run(const Statement& statement) {
  const Nesting nesting(depth_);
  enter(statement.at);
  if (statement.at.file == 0 && current_gate_ == nullptr) line_ = statement.at.line;
  const uint32_t top = tracker_.top();
  std::visit(
      [&]<typename Node>(const Node& node) {
        // Definitions stand only at the top level, where run_file takes them.
        if constexpr (!std::is_same_v<Node, GateDefinition> && !std::is_same_v<Node, Subroutine>) run(node);
        constexpr bool kDeclares =
            std::is_same_v<Node, Declaration> || std::is_same_v<Node, Alias> || std::is_same_v<Node, Include>;
        if constexpr (!kDeclares) tracker_.release(top);
      },
      statement.node);
}

void Expander::run(const Block& block) {
  const Scopes::Guard scope(scopes_);
  const uint32_t top = tracker_.top();
  for (const Statement& statement : block) {
    if (tracker_.is_jumping()) break;
    run(statement);
  }
  tracker_.release(top);
}

void Expander::run(const Include& include) {
  if (include.path == "qelib1.inc" || include.path == "stdgates.inc") return;
  const std::filesystem::path path =
      std::filesystem::path(sources_.path(here_.file)).parent_path() / include.path;
  std::error_code fault;
  const std::filesystem::path canonical = std::filesystem::canonical(path, fault);
  if (fault || !std::filesystem::is_regular_file(canonical, fault)) {
    fail(fmt::format("cannot include {}: {}", path.string(),
                     fault ? fault.message() : "it is not a plain file"),
         ErrorKind::file);
  }
  if (std::ranges::count(open_includes_, canonical) != 0 ||
      std::filesystem::equivalent(path, source_.path, fault)) {
    fail(fmt::format("{} includes itself", path.string()));
  }
  if (open_includes_.size() == kMaxIncludeDepth) {
    fail(fmt::format("includes nest deeper than the limit of {}", kMaxIncludeDepth), ErrorKind::limit);
  }
  std::string text = read_file(path, kMaxFileBytes);
  spend(kStepsPerInclude + text.size());
  open_includes_.push_back(canonical);
  run_file(sources_.keep(path.string(), std::move(text)));
  open_includes_.pop_back();
}

Type Expander::type_of(Base base, const Expr* width) {
  const bool is_register = base == Base::qubit || base == Base::bit;
  if (width == nullptr) return {base, is_register || base == Base::boolean ? 1U : 64U};
  const int64_t size = known_integer(*width, "a size");
  if (base == Base::boolean || base == Base::duration)
    fail(fmt::format("a {} has no size", describe({base})));
  if (size < (is_register ? 0 : 1)) fail(fmt::format("found the size {}, expected a positive one", size));
  if (base == Base::real) return kReal;
  const uint32_t limit = base == Base::qubit                                   ? limits::kSourceQubits
                         : base == Base::bit || base == Base::unsigned_integer ? limits::kBits
                                                                               : 64;
  if (size > limit) {
    fail(fmt::format("{}[{}] is larger than the limit of {}", describe({base}), size, limit),
         ErrorKind::limit);
  }
  return {base, static_cast<uint32_t>(size), true};
}

std::vector<uint32_t> Expander::shape_of(const TypeSyntax& syntax) {
  constexpr size_t kMaxDimensions = 7;  // The language's own limit.
  if (syntax.shape.size() > kMaxDimensions)
    fail(fmt::format("an array has at most {} dimensions", kMaxDimensions));
  std::vector<uint32_t> shape;
  for (const Expr& dimension : syntax.shape) {
    const int64_t size = known_integer(dimension, "a size");
    if (size < 1 || size > kMaxVariableBits) {
      fail(fmt::format("found the size {}, expected one from 1 to {}", size, kMaxVariableBits));
    }
    shape.push_back(static_cast<uint32_t>(size));
  }
  return shape;
}

Place Expander::new_qubits(const Type& type) {
  if (has_physical_qubits_) fail("a program that uses physical qubits such as $0 cannot also declare qubits");
  if (type.width > limits::kSourceQubits - qubits_) {
    fail(fmt::format("the program has more than the limit of {} qubits", limits::kSourceQubits),
         ErrorKind::limit);
  }
  qubits_ += type.width;
  return {type, qubits_ - type.width};
}

// A value is never changed to fit its input: it would be signed as given.
void Expander::assign_input(const Place& place, Name name) {
  const std::string spelling(sources_.spelling(name));
  inputs_.insert(spelling);
  const auto found = options_.parameters.find(spelling);
  if (found == options_.parameters.end()) {
    fail(fmt::format("the input '{0}' has no value; give it one with --param {0}=VALUE", spelling),
         ErrorKind::usage);
  }
  const std::string& text = found->second;
  const Type& type = place.type;
  const auto refuse = [&](std::string_view why) {
    fail(fmt::format("--param {}={:.80} does not suit the type {}: {}", spelling, text, describe(type), why),
         ErrorKind::usage);
  };
  const bool is_fraction = type.base == Base::real || type.base == Base::angle;
  if (is_fraction && text.find('^') != std::string::npos) refuse("'^' is exclusive or, and a power is '**'");
  if (type.base == Base::bit && text.size() > 1 && text.find_first_not_of("01") == std::string::npos) {
    refuse(fmt::format("write 0b{0:.80} for these bits", text));
  }
  const Location at = here_;
  const Expr expr = Parser(sources_, sources_.borrow("--param " + spelling, text)).lone_expression();
  if (!place.shape.empty()) return assign(place, expr);
  const Value value = value_under(Division::real, expr);
  here_ = at;
  store(place, value);
  if (!is_fraction && compare(to_real(load(place)), to_real(value)) != 0) refuse("it does not fit");
}

void Expander::bind(Name name, Meaning meaning) {
  if (!scopes_.bind(name, std::move(meaning))) fail(fmt::format("{} is already declared", quoted(name)));
}

void Expander::run(const Declaration& declaration) {
  const Location at = here_;
  const auto& [syntax, name] = declaration.variable;
  const Type type = type_of(syntax);
  if (syntax.is_array && syntax.shape.empty()) fail("an array needs a size for each dimension");
  Place place;
  if (type.base == Base::qubit) {
    place = new_qubits(type);
  } else if (type.base == Base::bit && !syntax.is_array && scopes_.is_global() &&
             declaration.kind == Declaration::Kind::plain) {
    place = {type, tracker_.add_register(type.width)};
    if (type.width != 0) registers_.push_back({std::string(sources_.spelling(name)), type.width});
  } else {
    place = new_variable(type, shape_of(syntax));
  }

  const uint32_t top = tracker_.top();
  const uint64_t position = output_.position();
  here_ = at;
  if (declaration.value) assign(place, *declaration.value);
  if (declaration.kind == Declaration::Kind::input) {
    // Time has no effect, so a duration needs no value.
    if (type.base == Base::duration) inputs_.emplace(sources_.spelling(name));
    if (type.base != Base::duration) assign_input(place, name);
  }
  tracker_.release(top);
  here_ = at;
  if (declaration.kind != Declaration::Kind::plain && output_.position() != position) {
    fail(fmt::format("the value of {} must be constant, but depends on a measurement", quoted(name)));
  }
  place.is_constant = declaration.kind == Declaration::Kind::constant;
  bind(name, std::move(place));
}

void Expander::run(const Alias& alias) {
  const Location at = here_;
  Place place = locate(alias.target);
  here_ = at;
  if (!place.measured_index.empty()) fail("an alias whose index depends on a measurement is not supported");
  bind(alias.name, std::move(place));
}

void Expander::run(const Assignment& assignment) {
  const Place place = locate_target(assignment.target);
  if (assignment.symbol == Symbol::none || place.type.base == Base::duration) {
    assign(place, assignment.value);
    return;
  }
  Value left = kept_across(load(place), assignment.value);
  store(place, binary(assignment.symbol, std::move(left), value_of(assignment.value)));
}

void Expander::run(const ResetQubits& reset) {
  const Place qubits = locate_qubits(reset.operand);
  if (modifier_depth_ != 0) fail("a gate that holds a reset cannot take a modifier");
  for (uint32_t k = 0; k < qubits.type.width; ++k) output_.add(Reset{qubits.at(k)});
}

void Expander::run(const Idle& idle) {
  for (const Expr& operand : idle.operands) locate_qubits(operand);
}

}  // namespace ketseal::qasm
