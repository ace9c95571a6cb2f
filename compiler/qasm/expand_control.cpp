#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/qasm/expander.h"
#include "compiler/qasm/limits.h"
#include "oplog/limits.h"

namespace ketseal::qasm {
namespace {

using Kind = Expr::Kind;

constexpr Tracker::Label kEndOfProgram = 0;  // The first label opened.
constexpr uint64_t kStepsPerTrip = 3;

}  // namespace

void Expander::run(const Branch& branch) {
  const Word test = truth(value_of(branch.condition));
  Tracker::Body otherwise;
  if (!branch.otherwise.empty()) otherwise = [&] { run(branch.otherwise); };
  tracker_.branch(
      test, [&] { run(branch.then); }, otherwise);
}

// Cases stand side by side rather than nested, so that there may be any number of them.
void Expander::run(const Switch& choice) {
  const Value value = load(temporary(value_of(choice.value)));
  if (value.type.base == Base::real) fail("found float, expected an integer to switch on");
  std::set<int64_t> seen;
  std::vector<Word> tests;
  Word any;
  for (const Switch::Case& one_case : choice.cases) {
    Word& test = tests.emplace_back();
    for (const Expr& label : one_case.labels) {
      const int64_t number = known_integer(label, "a case");
      if (!seen.insert(number).second) fail(fmt::format("the case {} stands twice", number));
      test =
          apply(Operator::bit_or, std::move(test), binary(Symbol::equal, value, integer_value(number)).low);
    }
    spend(one_case.labels.size() * value.words());
    if (!choice.otherwise.empty()) any = apply(Operator::bit_or, std::move(any), test);
  }
  for (size_t k = 0; k < tests.size() && !tracker_.is_jumping(); ++k) {
    tracker_.branch(tests[k], [&] { run(choice.cases[k].body); });
  }
  if (!choice.otherwise.empty() && !tracker_.is_jumping())
    tracker_.branch(is_zero(any), [&] { run(choice.otherwise); });
}

void Expander::run(const Jump& jump) {
  switch (jump.kind) {
    case Jump::Kind::break_loop: tracker_.jump(loops_.back().exit); break;
    case Jump::Kind::continue_loop: tracker_.jump(loops_.back().next); break;
    case Jump::Kind::end_program: tracker_.jump(kEndOfProgram); break;
    case Jump::Kind::return_from_call: {
      const Call current = call_;
      if (jump.value && current.result == nullptr) fail("this subroutine declares no result to return");
      if (!jump.value && current.result != nullptr) fail("'return' needs a value here");
      if (jump.value) assign(*current.result, *jump.value);
      tracker_.jump(current.exit);
    }
  }
}

void Expander::run_trip(const Block& body, Label exit) {
  spend(kStepsPerTrip);
  loops_.push_back({exit, tracker_.open_label()});
  run(body);
  tracker_.close_label();
  loops_.pop_back();
}

// One more than the trips left, since the last only finds that the condition fails.
uint32_t Expander::trip_limit(uint64_t trips_done) const {
  if (options_.max_trips >= limits::kLoopTrips) {
    fail(fmt::format("a loop's trips must be below the limit of {}", limits::kLoopTrips), ErrorKind::limit);
  }
  return options_.max_trips + 1 - static_cast<uint32_t>(std::min<uint64_t>(trips_done, options_.max_trips));
}

void Expander::list_known_values(const Expr& expr, std::vector<int64_t>& values) {
  spend(1);
  for (const Expr& operand : expr.operands) list_known_values(operand, values);
  const Place* place = expr.kind == Kind::name ? std::get_if<Place>(scopes_.find(expr.name)) : nullptr;
  if (place == nullptr || place->type.base == Base::qubit || place->type.width == 0) return;
  values.push_back(tracker_.read(place->run_at(0)).constant);
}

// It is unrolled for as long as its condition is known. Once a measurement may have left it, unrolling goes
// on only while the condition's variables change, as a counter does. The rest becomes a run-time loop.
void Expander::run(const While& loop) {
  const Location at = here_;
  const uint32_t top = tracker_.top();
  const Label exit = tracker_.open_label();
  std::vector<int64_t> before, now;
  uint64_t measured_trips = 0;
  for (uint64_t trips = 0; !tracker_.is_jumping(); ++trips) {
    tracker_.release(top);
    const Word test = truth(value_of(loop.condition));
    if (test.is_known() && test.constant == 0) break;
    std::swap(before, now);
    now.clear();
    list_known_values(loop.condition, now);
    here_ = at;
    const bool may_have_left = tracker_.may_have_left(exit);
    if (trips != 0 && (may_have_left || !test.is_known())) ++measured_trips;
    if (!test.is_known() || (may_have_left && (now == before || measured_trips >= options_.max_trips))) {
      repeat_while(loop, test, measured_trips);
      break;
    }
    if (trips == kMaxUnrolledWhileTrips) {
      fail(fmt::format("this loop depends on no measurement, and has not ended after the limit of {} trips",
                       trips),
           ErrorKind::limit);
    }
    run_trip(loop.body, exit);
  }
  tracker_.close_label();
}

// `test` is the condition, as it was just evaluated for the next trip.
void Expander::repeat_while(const While& loop, const Word& test, uint64_t trips_done) {
  std::optional<Place> held;
  if (has_effects(loop.condition)) held = temporary({kBool, test});
  tracker_.repeat(trip_limit(trips_done), [&](Label exit) {
    const uint32_t top = tracker_.top();
    tracker_.branch(is_zero(truth(held ? load(*held) : value_of(loop.condition))),
                    [&] { tracker_.jump(exit); });
    run_trip(loop.body, exit);
    if (held && !tracker_.is_jumping()) store(*held, value_of(loop.condition));
    tracker_.release(top);
  });
}

void Expander::run_trip(const For& loop, const Type& type, Value value, Label exit) {
  const Scopes::Guard scope(scopes_);
  const uint32_t top = tracker_.top();
  Place variable = new_variable(type);
  store(variable, std::move(value));
  variable.is_counter = true;
  bind(loop.variable.name, std::move(variable));
  run_trip(loop.body, exit);
  tracker_.release(top);
}

void Expander::run(const For& loop) {
  const Type type = type_of(loop.variable.type);
  const Label exit = tracker_.open_label();
  if (loop.values.kind == Kind::range) {
    run_range(loop, type, exit);
  } else if (loop.values.kind == Kind::set) {
    std::vector<Place> members;
    for (const Expr& member : loop.values.operands) members.push_back(temporary(value_of(member)));
    for (size_t k = 0; k < members.size() && !tracker_.is_jumping(); ++k)
      run_trip(loop, type, load(members[k]), exit);
  } else {
    const Place values = locate(loop.values);
    const bool is_bits =
        values.shape.empty() && values.type.base == Base::bit && values.measured_index.empty();
    if (!is_bits && values.shape.size() != 1) {
      fail(fmt::format("found {}, expected a range, a set, bits or an array to loop over",
                       describe(values.type)));
    }
    const uint32_t count = is_bits ? values.type.width : values.shape[0];
    for (uint32_t k = 0; k < count && !tracker_.is_jumping(); ++k) {
      run_trip(loop, type, load(is_bits ? Place{{Base::bit, 1}, values.at(k)} : values.element(k)), exit);
    }
  }
  tracker_.close_label();
}

void Expander::run_range(const For& loop, const Type& type, Label exit) {
  const std::vector<Expr>& range = loop.values.operands;
  const auto bound = [&](const Expr& expr) {
    here_ = loop.values.at;
    if (expr.kind == Kind::absent) fail("the range of a loop needs a start and a stop");
    const Value value = value_of(expr);
    return temporary(value.is_known() ? integer_value(integer_of(value, "a bound"))
                                      : convert(value, kInteger));
  };
  const Place counter = bound(range[0]);
  const int64_t step = range[1].kind == Kind::absent ? 1 : known_integer(range[1], "a step");
  if (step == 0) fail("the step of a range cannot be 0");
  const Value stop = load(bound(range[2])), start = load(counter);
  here_ = loop.values.at;

  if (!start.is_known() || !stop.is_known()) {
    tracker_.repeat(trip_limit(0), [&](Label inner_exit) {
      const Word is_past = binary(step > 0 ? Symbol::greater : Symbol::less, load(counter), stop).low;
      tracker_.branch(is_past, [&] { tracker_.jump(inner_exit); });
      if (!tracker_.is_jumping()) run_trip(loop, type, load(counter), inner_exit);
      if (!tracker_.is_jumping()) store(counter, binary(Symbol::plus, load(counter), integer_value(step)));
    });
    return;
  }
  const __int128_t first = start.low.constant, span = stop.low.constant - first;
  const __int128_t trips = span != 0 && (span < 0) != (step < 0) ? 0 : span / step + 1;
  if (trips > kMaxSteps / kStepsPerTrip) {
    fail(fmt::format("this loop has more trips than the limit of {}", kMaxSteps / kStepsPerTrip),
         ErrorKind::limit);
  }
  for (int64_t k = 0; k < trips && !tracker_.is_jumping(); ++k) {
    run_trip(loop, type, integer_value(static_cast<int64_t>(first + __int128_t{k} * step)), exit);
  }
}

void Expander::define(Subroutine subroutine) {
  Definitions& known = definitions(subroutine.name);
  if (known.subroutine != nullptr || known.gate != nullptr) {
    fail(fmt::format("{} is already defined", quoted(subroutine.name)));
  }
  known.subroutine = &subroutines_.emplace_back(std::move(subroutine));
}

// Qubits and arrays are passed by reference, and anything else as a copy.
Place Expander::argument(const Variable& parameter, const Expr& expr) {
  Type type;
  std::vector<uint32_t> shape;
  {
    const Scopes::Guard only_globals(scopes_, true);
    type = type_of(parameter.type);
    shape = shape_of(parameter.type);
  }
  if (type.base != Base::qubit && !parameter.type.is_array) {
    Place copy = new_variable(type);
    assign(copy, expr);
    return copy;
  }
  Place place = locate(expr);
  here_ = expr.at;
  const bool has_shape =
      shape.empty() ? place.shape.empty() != parameter.type.is_array : place.shape == shape;
  if (place.type.base != type.base || place.type.width != type.width || !has_shape) {
    fail(fmt::format("found {}{}, expected {}{} for {}", place.shape.empty() ? "" : "an array of ",
                     describe(place.type),
                     parameter.type.is_array ? "an array of the declared shape, of " : "", describe(type),
                     quoted(parameter.name)));
  }
  place.type = type;
  place.is_constant = place.is_constant || parameter.type.is_readonly;
  return place;
}

std::optional<Place> Expander::call(const Subroutine& subroutine, std::span<const Expr> arguments) {
  const Location at = here_;
  if (arguments.size() != subroutine.parameters.size()) {
    fail(fmt::format("{} takes {}, found {}", quoted(subroutine.name),
                     counted(subroutine.parameters.size(), "argument"), arguments.size()));
  }
  const Division outer_division = std::exchange(division_, Division::truncating);
  std::optional<Place> result;
  if (subroutine.result) {
    const Scopes::Guard only_globals(scopes_, true);
    result = new_variable(type_of(*subroutine.result));
  }
  const uint32_t top = tracker_.top(), line = line_;
  std::vector<Place> places;
  for (size_t k = 0; k < arguments.size(); ++k)
    places.push_back(argument(subroutine.parameters[k], arguments[k]));

  const Scopes::Guard scope(scopes_, true);
  for (size_t k = 0; k < places.size(); ++k) bind(subroutine.parameters[k].name, std::move(places[k]));
  const Call outer = std::exchange(call_, {tracker_.open_label(), result ? &*result : nullptr});
  run(subroutine.body);
  here_ = at;
  if (result && !tracker_.is_jumping() && !tracker_.may_have_left(call_.exit)) {
    fail(fmt::format("{} ends without returning a value", quoted(subroutine.name)));
  }
  tracker_.close_label();
  tracker_.emit_jump();  // An `end` in the subroutine, while the caller is in mid-statement.
  tracker_.release(top);
  call_ = outer;
  line_ = line;
  division_ = outer_division;
  return result;
}

}  // namespace ketseal::qasm
