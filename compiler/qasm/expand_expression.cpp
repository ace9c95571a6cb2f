#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/qasm/expander.h"
#include "oplog/limits.h"

namespace ketseal::qasm {
namespace {

using Kind = Expr::Kind;

// In proportion to the time that MPFR takes.
constexpr uint64_t kStepsPerFunction = 200;
constexpr uint64_t kStepsPerRealOperation = 2;

constexpr auto kRealFunctions = std::to_array<std::pair<std::string_view, RealFunction>>({
    {"sin", RealFunction::sin},
    {"cos", RealFunction::cos},
    {"tan", RealFunction::tan},
    {"asin", RealFunction::asin},
    {"arcsin", RealFunction::asin},
    {"acos", RealFunction::acos},
    {"arccos", RealFunction::acos},
    {"atan", RealFunction::atan},
    {"arctan", RealFunction::atan},
    {"exp", RealFunction::exp},
    {"ln", RealFunction::log},
    {"log", RealFunction::log},
    {"sqrt", RealFunction::sqrt},
    {"abs", RealFunction::abs},
    {"floor", RealFunction::floor},
    {"ceiling", RealFunction::ceiling},
});

bool is_arithmetic(Symbol symbol) {
  return symbol >= Symbol::plus && symbol <= Symbol::power;
}

// The specification's own examples test int[2](bits) == 3, which the sign would make false for all bits.
bool compares_bit_pattern(const Expr& chain, const Value& left) {
  const Expr &cast = chain.operands[0], &constant = chain.operands[1];
  return cast.kind == Kind::cast && left.type.base == Base::integer && left.type.width < 64 &&
         constant.kind == Kind::integer && (constant.integer >> (left.type.width - 1)) == 1 &&
         (constant.joined_by == Symbol::equal || constant.joined_by == Symbol::not_equal);
}

}  // namespace

Value Expander::value_of(const Expr& expr) {
  const Nesting nesting(depth_);
  enter(expr.at);
  switch (expr.kind) {
    case Kind::name: return named_value(expr);
    case Kind::chain: return chain(expr);
    case Kind::index:
    case Kind::physical_qubit: return load(locate(expr));
    case Kind::unary: return unary(expr.symbol, value_of(expr.operands[0]));
    case Kind::cast: {
      if (expr.base == Base::duration) return load({{Base::duration}});

      const Type type = type_of(expr.base, expr.operands.size() > 1 ? &expr.operands[1] : nullptr);
      const Division division = expr.base == Base::real ? division_ : Division::truncating;
      Value value = convert(value_under(division, expr.operands[0]), type);
      spend(value.high.size());
      return value;
    }
    case Kind::measure: {
      const Place qubits = locate_qubits(expr.operands[0]);
      const Place bits = new_variable({Base::bit, qubits.type.width, qubits.type.is_sized});
      measure(qubits, bits);
      return load(bits);
    }
    case Kind::call: {
      const Subroutine* subroutine = definitions(expr.name).subroutine;
      if (subroutine == nullptr) return built_in(expr);
      const std::optional<Place> result = call(*subroutine, expr.operands);
      if (!result) fail(fmt::format("{} returns no value", quoted(expr.name)));
      return load(*result);
    }
    default: return literal(expr);
  }
}

int64_t Expander::known_integer(const Expr& expr, std::string_view what) {
  here_ = expr.at;
  if (expr.kind == Kind::integer && expr.integer <= INT64_MAX) return static_cast<int64_t>(expr.integer);
  const Value value = value_under(Division::truncating, expr);
  here_ = expr.at;
  return integer_of(value, what);
}

Value Expander::value_under(Division division, const Expr& expr) {
  const Division outer = std::exchange(division_, division);
  Value value = value_of(expr);
  division_ = outer;
  return value;
}

Real Expander::angle_of(const Expr& expr, Division division) {
  const Value value = value_under(division, expr);
  here_ = expr.at;
  return to_real(value);
}

Value Expander::literal(const Expr& expr) {
  const Word word{static_cast<int64_t>(expr.integer)};
  switch (expr.kind) {
    case Kind::integer:
      return {.type = word.constant < 0 ? Type{Base::unsigned_integer, 64, true} : kInteger,
              .low = word,
              .is_literal = true};
    case Kind::boolean: return {kBool, word};
    case Kind::real: return real_value(expr.real);
    case Kind::duration: return load({{Base::duration}});
    case Kind::imaginary: fail("complex numbers are not supported");
    case Kind::long_integer:
    case Kind::bit_string: break;
    default: fail("found a set or a range, expected one value");
  }
  const bool is_bits = expr.kind == Kind::bit_string;
  const uint64_t width = is_bits ? expr.integer : 64 * expr.operands.size();
  if (width > limits::kBits) {
    fail(fmt::format("the constant has more than the limit of {} bits", limits::kBits), ErrorKind::limit);
  }
  spend(width / 64);
  Value value{{is_bits ? Base::bit : Base::unsigned_integer, static_cast<uint32_t>(width), true}};
  value.high.resize((width - 1) / 64);
  for (size_t k = 0; k < expr.operands.size(); ++k)
    value.set_word(k, {static_cast<int64_t>(expr.operands[k].integer)});
  return value;
}

Value Expander::named_value(const Expr& expr) {
  if (const Meaning* meaning = scopes_.find(expr.name)) {
    const auto* real = std::get_if<Real>(meaning);
    return real != nullptr ? real_value(*real) : load(std::get<Place>(*meaning));
  }
  const std::string_view name = sources_.spelling(expr.name);
  if (name == "pi" || name == "π") return real_value(real_pi());
  if (name == "tau" || name == "τ") return real_value(real_pi() + real_pi());
  if (name != "euler" && name != "ℇ") fail(fmt::format("{} is not declared", quoted(expr.name)));
  spend(kStepsPerFunction);
  return real_value(ketseal::apply(RealFunction::exp, real_of(1.0)));
}

Value Expander::chain(const Expr& expr) {
  if (expr.operands.back().joined_by == Symbol::concatenate) return load(locate(expr));
  Value left = value_of(expr.operands[0]);
  if (compares_bit_pattern(expr, left)) left = convert(left, {Base::unsigned_integer, left.type.width, true});
  for (const Expr& operand : std::span(expr.operands).subspan(1)) {
    const Symbol symbol = operand.joined_by;
    if (symbol == Symbol::concatenate)
      fail("found '++' inside a calculation; give the joined register a name with 'let'");
    if (symbol == Symbol::logical_and || symbol == Symbol::logical_or) {
      left = logical(symbol, left, operand);
      continue;
    }
    left = kept_across(std::move(left), operand);
    Value right = value_of(operand);
    here_ = operand.at;
    // OpenQASM 2 has no integer arithmetic.
    const bool is_real = sources_.dialect() == Dialect::two
                             ? is_arithmetic(symbol)
                             : symbol == Symbol::divide && divides_as_reals(expr, left, right);
    if (is_real) left = real_value(to_real(left));
    left = binary(symbol, std::move(left), std::move(right));
    spend(symbol == Symbol::power ? kStepsPerFunction / 4
                                  : (left.type.base == Base::real ? kStepsPerRealOperation : 0) +
                                        left.high.size() + left.low.code.size() / 64);
  }
  return left;
}

bool Expander::divides_as_reals(const Expr& chain, const Value& left, const Value& right) {
  const auto is_known_integer = [](const Value& value) {
    return (value.type.base == Base::integer || value.type.base == Base::unsigned_integer) &&
           value.is_known();
  };
  if (division_ == Division::truncating || !is_known_integer(left) || !is_known_integer(right)) return false;
  // Qiskit means a fraction when it writes rx(i/3) in a loop.
  if (division_ == Division::real || mentions_counter(chain)) return true;
  if (truth(right).constant != 0 && truth(binary(Symbol::modulo, left, right)).constant != 0) {
    fail(fmt::format(
        "found the integer division {0}/{1} in an angle, which would drop the remainder; write {0}.0/{1} "
        "for the fraction, or int({0}/{1}) to truncate",
        left.low.constant, right.low.constant));
  }
  return false;
}

// The right side runs only where the left does not settle the result.
Value Expander::logical(Symbol symbol, const Value& left, const Expr& right) {
  const bool is_and = symbol == Symbol::logical_and;
  Word first = truth(left);
  if (first.is_known()) return {kBool, (first.constant != 0) == is_and ? truth(value_of(right)) : first};
  spend(first.code.size() / 64);
  std::optional<Word> second;
  if (!has_effects(right)) second = truth(value_of(right));
  if (second && !may_fault(*second)) {
    return {kBool, apply(is_and ? Operator::bit_and : Operator::bit_or, std::move(first), *second)};
  }
  const Place result = temporary({kBool, std::move(first)});
  const Word held = load(result).low;
  tracker_.branch(is_and ? held : is_zero(held), [&] {
    store(result, second ? Value{kBool, *second} : value_of(right));
  });
  return load(result);
}

// Code reads its bits when it runs, which is too late if a later operand changes them.
Value Expander::kept_across(Value value, const Expr& later) {
  return value.is_known() || !has_effects(later) ? std::move(value) : load(temporary(std::move(value)));
}

Value Expander::built_in(const Expr& call) {
  const std::string_view name = sources_.spelling(call.name);
  const auto require_arguments = [&](size_t count) {
    if (call.operands.size() == count) return;
    fail(fmt::format("'{}' takes {}, found {}", name, counted(count, "argument"), call.operands.size()));
  };
  const auto first_as_bits = [&] {
    Value value = value_of(call.operands[0]);
    if (value.type.base == Base::real) fail("found float, expected bits or an integer");
    spend(value.type.width);
    return value;
  };
  for (const auto& [spelling, function] : kRealFunctions) {
    if (spelling != name) continue;
    require_arguments(1);
    Value value = value_of(call.operands[0]);
    here_ = call.at;
    spend(kStepsPerFunction);
    const Value result = real_value(ketseal::apply(function, to_real(value)));
    return function == RealFunction::abs && value.type.base == Base::integer ? convert(result, kInteger)
                                                                             : result;
  }
  if (name == "sizeof") return size_of(call);
  if (name == "popcount") {
    require_arguments(1);
    return count_ones(first_as_bits());
  }
  if (name == "rotl" || name == "rotr") {
    require_arguments(2);
    const Value value = kept_across(first_as_bits(), call.operands[1]);
    const int64_t distance = known_integer(call.operands[1], "a distance") % std::max(value.type.width, 1U);
    return rotate_left(value, name == "rotl" ? distance : -distance);
  }
  if (name != "mod" && name != "pow") fail(fmt::format("there is no function named {}", quoted(call.name)));
  require_arguments(2);
  spend(kStepsPerFunction);
  Value left = kept_across(value_of(call.operands[0]), call.operands[1]);
  return binary(name == "mod" ? Symbol::modulo : Symbol::power, std::move(left), value_of(call.operands[1]));
}

Value Expander::size_of(const Expr& call) {
  if (call.operands.empty() || call.operands.size() > 2)
    fail("'sizeof' takes an array and perhaps a dimension");
  const Place place = locate(call.operands[0]);
  const std::vector<uint32_t> shape = place.shape.empty() ? std::vector{place.type.width} : place.shape;
  const int64_t dimension = call.operands.size() == 2 ? known_integer(call.operands[1], "a dimension") : 0;
  if (dimension < 0 || dimension >= std::ssize(shape)) {
    fail(fmt::format("found the dimension {}, expected one from 0 to {}", dimension, shape.size() - 1));
  }
  return integer_value(shape[static_cast<size_t>(dimension)]);
}

bool Expander::has_effects(const Expr& expr) {
  spend(1);
  if (expr.kind == Kind::measure) return true;
  if (expr.kind == Kind::call && definitions(expr.name).subroutine != nullptr) return true;
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return has_effects(operand); });
}

bool Expander::mentions_counter(const Expr& expr) {
  spend(1);
  if (expr.kind == Kind::name) {
    const auto* place = std::get_if<Place>(scopes_.find(expr.name));
    return place != nullptr && place->is_counter;
  }
  return (expr.kind == Kind::chain || expr.kind == Kind::unary) &&
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions_counter(operand); });
}

}  // namespace ketseal::qasm
