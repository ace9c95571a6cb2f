#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "compiler/gates.h"
#include "compiler/qasm/output.h"
#include "compiler/qasm/place.h"
#include "compiler/qasm/sources.h"
#include "compiler/qasm/tracker.h"
#include "compiler/source.h"

namespace ketseal::qasm {

// What dividing two integers means in OpenQASM 3.
enum class Division {
  truncating,   // As the language has it.
  unambiguous,  // In an angle, where writers often mean a fraction: a remainder is refused.
  real,         // In an exponent or a float's --param, where nobody means to truncate.
};

// Runs a program at compile time. What it can know it folds and unrolls; what depends on a measurement it
// leaves, through the Tracker, as instructions.
class Expander {
 public:
  // Output says what the allowance is.
  Expander(const Source& source, const CompileOptions& options, uint64_t allowance);

  // Nothing, if the program is sound but weighs more than the allowance.
  std::optional<Circuit> expand();
  uint64_t weight() const { return output_.weight(); }

 private:
  using Label = Tracker::Label;

  struct UserGate {
    GateDefinition definition;
    size_t number = 0;  // Its body sees only the gates defined before it.
    double size = 0;    // The calls that one use makes, outside any control flow.
    bool ignores_parameters = false;
  };
  struct Callee {
    const UserGate* user = nullptr;
    const StandardGate* standard = nullptr;
    size_t parameters = 0, qubits = 0;
  };
  // Gates and subroutines do not share their names with variables.
  struct Definitions {
    const UserGate* gate = nullptr;
    const StandardGate* standard = nullptr;
    const Subroutine* subroutine = nullptr;
  };
  // An `inv` is the power -1.
  using Powers = std::vector<Real>;
  struct LoopLabels {
    Label exit = 0, next = 0;
  };
  struct Call {
    Label exit = 0;
    const Place* result = nullptr;
  };
  struct GateScratch {
    std::vector<Real> arguments;
    std::vector<Place> operands;
    std::vector<Qubit> qubits;
  };

  // expander.cpp: files, statements and declarations.
  [[noreturn]] static void fail(const std::string& message, ErrorKind kind = ErrorKind::input);
  static std::string counted(size_t count, std::string_view noun);
  std::string quoted(Name name) const;
  void spend(uint64_t steps);
  void enter(Location at);
  Definitions& definitions(Name name);
  void run_file(uint32_t file);
  void run(const Statement& statement);
  void run(const Block& block);
  void run(const Include& include);
  void run(const Scope& scope) { run(scope.body); }
  void run(const Declaration& declaration);
  void run(const Alias& alias);
  void run(const Assignment& assignment);
  void run(const Discard& discard) { value_of(discard.value); }
  void run(const ResetQubits& reset);
  void run(const Idle& idle);
  Type type_of(Base base, const Expr* width);
  Type type_of(const TypeSyntax& syntax) {
    return type_of(syntax.base, syntax.width ? &*syntax.width : nullptr);
  }
  std::vector<uint32_t> shape_of(const TypeSyntax& syntax);
  Place new_qubits(const Type& type);
  void assign_input(const Place& place, Name name);
  void bind(Name name, Meaning meaning);

  // expand_place.cpp: where things are.
  Place locate(const Expr& expr);
  Place locate_qubits(const Expr& expr);
  Place locate_target(const Expr& expr);
  Place physical_qubit(uint64_t number);
  Place concatenation(const Expr& expr);
  void narrow(Place& place, const Expr& index);
  std::vector<uint32_t> positions(const Expr& index, uint32_t size);
  Place new_variable(const Type& type, std::vector<uint32_t> shape = {});
  Place temporary(Value value);
  Value load(const Place& place);
  void store(const Place& place, Value value);
  void assign(const Place& place, const Expr& expr);
  void assign_array(const Place& place, const Expr& expr);
  void measure(const Place& qubits, const Place& bits);

  // expand_expression.cpp
  Value value_of(const Expr& expr);
  int64_t known_integer(const Expr& expr, std::string_view what);
  Value value_under(Division division, const Expr& expr);
  Real angle_of(const Expr& expr, Division division = Division::unambiguous);
  bool divides_as_reals(const Expr& chain, const Value& left, const Value& right);
  Value literal(const Expr& expr);
  Value named_value(const Expr& expr);
  Value chain(const Expr& expr);
  Value logical(Symbol symbol, const Value& left, const Expr& right);
  Value kept_across(Value value, const Expr& later);
  Value built_in(const Expr& call);
  Value size_of(const Expr& call);
  bool has_effects(const Expr& expr);
  bool mentions_counter(const Expr& expr);

  // expand_control.cpp
  void run(const Branch& branch);
  void run(const Switch& choice);
  void run(const Jump& jump);
  void run(const While& loop);
  void run(const For& loop);
  void run_trip(const Block& body, Label exit);
  void run_trip(const For& loop, const Type& type, Value value, Label exit);
  void run_range(const For& loop, const Type& type, Label exit);
  void repeat_while(const While& loop, const Word& test, uint64_t trips_done);
  uint32_t trip_limit(uint64_t trips_done) const;
  void list_known_values(const Expr& expr, std::vector<int64_t>& values);
  void define(Subroutine subroutine);
  Place argument(const Variable& parameter, const Expr& expr);
  std::optional<Place> call(const Subroutine& subroutine, std::span<const Expr> arguments);

  // expand_gate.cpp
  void define(GateDefinition definition);
  double check_body(const GateDefinition& definition);
  Callee find_gate(const GateCall& call);
  void run(const GateCall& call);
  std::vector<bool> read_modifiers(const GateCall& call, Powers& powers);
  uint32_t broadcast_size(const GateCall& call, std::span<const Place> operands);
  void apply_modified(const Callee& callee, const std::vector<bool>& senses, Powers powers,
                      std::vector<Real> arguments, std::span<const Qubit> qubits);
  void apply_powers(const Callee& callee, const Powers& powers, std::span<const Real> arguments,
                    std::span<const Qubit> qubits);
  void apply_gate(const Callee& callee, std::span<const Real> arguments, std::span<const Qubit> qubits);
  void emit(Unitary gate);
  void hold_or_add(Unitary gate);

  const Source& source_;
  const CompileOptions& options_;
  Sources sources_;
  Output output_;
  Tracker tracker_{output_};
  Scopes scopes_;

  Location here_;      // Where a fault is reported.
  uint32_t line_ = 1;  // Of the statement in the main file that is being expanded.
  uint64_t steps_ = 0;
  uint64_t step_limit_;
  uint32_t depth_ = 0;
  std::vector<std::filesystem::path> open_includes_;
  std::set<std::string> inputs_;

  uint32_t qubits_ = 0;
  bool has_physical_qubits_ = false;
  std::vector<Register> registers_;
  std::deque<Real> floats_{Real{}};  // The bits of a float variable hold a position in this.

  std::deque<UserGate> gates_;
  std::deque<Subroutine> subroutines_;
  std::vector<Definitions> definitions_;  // By name.
  const UserGate* current_gate_ = nullptr;
  std::deque<GateScratch> gate_scratch_;  // By depth, so that a gate call allocates nothing.
  std::vector<Qubit> sorted_qubits_;
  std::vector<Qubit> controls_;           // Of the `ctrl` modifiers around what is being expanded.
  std::vector<Unitary>* held_ = nullptr;  // Takes the gates under an `inv` or a `pow`.
  uint64_t held_gates_ = 0;
  uint32_t modifier_depth_ = 0;
  Division division_ = Division::truncating;

  std::vector<LoopLabels> loops_;
  Call call_;
};

}  // namespace ketseal::qasm
