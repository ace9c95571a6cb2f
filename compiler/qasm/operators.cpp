#include <fmt/core.h>

#include <algorithm>

#include "compiler/qasm/value.h"
#include "support/error.h"

namespace ketseal::qasm {
namespace {

constexpr int64_t kLargestRunTimePower = 64;

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorKind::input, message);
}

bool is_comparison(Symbol symbol) {
  return symbol >= Symbol::equal && symbol <= Symbol::greater_equal;
}

bool is_bitwise(Symbol symbol) {
  return symbol >= Symbol::bit_or && symbol <= Symbol::bit_and;
}

bool is_shift(Symbol symbol) {
  return symbol == Symbol::shift_left || symbol == Symbol::shift_right;
}

bool is_signed(const Type& type) {
  return type.base == Base::integer;
}

// A signed 64-bit word holds every value of the narrower unsigned types.
bool needs_unsigned(const Type& a, const Type& b) {
  const auto fills_word = [](const Type& type) {
    return !is_signed(type) && type.is_sized && type.width >= 64;
  };
  return fills_word(a) || fills_word(b) || (!is_signed(a) && !is_signed(b));
}

// The low bits of a word that was computed modulo 2^64.
Value wrapped(Word word, const Type& type) {
  const Type whole{is_signed(type) ? Base::integer : Base::bit, 64, true};
  return convert({whole, std::move(word)}, type);
}

Word are_equal(const Value& a, const Value& b) {
  Word result = apply(Operator::eq, a.low, b.low);
  for (size_t k = 1; k < std::max(a.words(), b.words()); ++k) {
    result = apply(Operator::bit_and, std::move(result), apply(Operator::eq, a.word(k), b.word(k)));
  }
  return result;
}

Word is_less(const Value& a, const Value& b) {
  Word result = apply(needs_unsigned(a.type, b.type) ? Operator::ltu : Operator::lt, a.low, b.low);
  for (size_t k = 1; k < std::max(a.words(), b.words()); ++k) {
    result = apply(Operator::bit_and, std::move(result), apply(Operator::eq, a.word(k), b.word(k)));
    result = apply(Operator::bit_or, std::move(result), apply(Operator::ltu, a.word(k), b.word(k)));
  }
  return result;
}

Value comparison(Symbol symbol, const Value& left, const Value& right) {
  switch (symbol) {
    case Symbol::equal: return {kBool, are_equal(left, right)};
    case Symbol::not_equal: return {kBool, is_zero(are_equal(left, right))};
    case Symbol::less: return {kBool, is_less(left, right)};
    case Symbol::greater: return {kBool, is_less(right, left)};
    case Symbol::less_equal: return {kBool, is_zero(is_less(right, left))};
    default: return {kBool, is_zero(is_less(left, right))};
  }
}

Value on_reals(Symbol symbol, const Real& a, const Real& b) {
  if (is_comparison(symbol)) return comparison(symbol, integer_value(compare(a, b)), integer_value(0));
  switch (symbol) {
    case Symbol::plus: return real_value(a + b);
    case Symbol::minus: return real_value(a - b);
    case Symbol::times: return real_value(a * b);
    case Symbol::divide: return real_value(a / b);
    case Symbol::power: return real_value(power(a, b));
    case Symbol::modulo: {
      const Real ratio = a / b;
      return real_value(
          a - b * ketseal::apply(ratio.sign < 0 ? RealFunction::ceiling : RealFunction::floor, ratio));
    }
    default: refuse("found a float, expected bits or an integer beside this operator");
  }
}

// Two integers of written widths meet in the wider type, as in C. Any others meet in 64 bits.
Type common_type(const Type& a, const Type& b) {
  if (a.is_sized && b.is_sized) return a.width > b.width || (a.width == b.width && !is_signed(a)) ? a : b;
  const auto is_long_unsigned = [](const Type& type) { return !is_signed(type) && type.width >= 64; };
  if (!needs_unsigned(a, b)) return kInteger;
  return is_long_unsigned(a) ? a : is_long_unsigned(b) ? b : kInteger;
}

// A literal mask takes the other operand's type, so that ~(c & 5) is as wide as c.
bool is_mask_for(const Value& mask, const Type& type) {
  return mask.is_literal && is_signed(mask.type) && mask.low.constant >= 0 && !is_signed(type) &&
         (type.width >= 63 || (mask.low.constant >> type.width) == 0);
}

Value bitwise(Symbol symbol, Value left, Value right) {
  const Operator op = symbol == Symbol::bit_or    ? Operator::bit_or
                      : symbol == Symbol::bit_xor ? Operator::bit_xor
                                                  : Operator::bit_and;
  Type type = common_type(left.type, right.type);
  if (!is_signed(left.type) && !is_signed(right.type)) {
    type = left.type.width >= right.type.width ? left.type : right.type;
  } else if (is_mask_for(right, left.type)) {
    type = left.type;
  } else if (is_mask_for(left, right.type)) {
    type = right.type;
  }
  left = convert(std::move(left), type);
  right = convert(std::move(right), type);
  left.low = apply(op, std::move(left.low), right.low);
  for (size_t k = 1; k < left.words(); ++k) left.set_word(k, apply(op, left.word(k), right.word(k)));
  left.is_literal = left.is_literal && right.is_literal;
  return left;
}

// Bit k of the result is bit k + offset of the value.
Value moved(const Value& value, int64_t offset) {
  Value result{value.type};
  for (uint32_t first = 0; first < value.type.width; first += 64) {
    result.set_word(first / 64, extract(value, first + offset, std::min(64U, value.type.width - first)));
  }
  return result;
}

Value shift(Symbol symbol, Value left, const Value& right) {
  if (right.low.is_known() && right.low.constant < 0) refuse("found a negative shift, expected 0 or more");
  if (left.words() > 1) {
    if (!right.is_known()) refuse("a shift of more than 64 bits by a measured distance is not supported");
    const int64_t distance = std::min<int64_t>(right.low.constant, left.type.width);
    return moved(left, symbol == Symbol::shift_left ? -distance : distance);
  }
  if (symbol == Symbol::shift_right) {
    return {left.type,
            apply(is_signed(left.type) ? Operator::shr : Operator::shru, std::move(left.low), right.low)};
  }
  const bool is_one_bit = left.type.width == 1 && !left.type.is_sized;  // As in c[1] << 1 | c[0].
  return wrapped(apply(Operator::shl, std::move(left.low), right.low), is_one_bit ? kInteger : left.type);
}

Value integer_power(const Value& base, const Value& exponent, const Type& type) {
  if (base.is_known() && exponent.is_known()) {
    // A result that no integer holds stays a float, which keeps pi / 2**70 and 2**-1 right.
    const Real result = power(to_real(base), to_real(exponent));
    const std::optional<int64_t> whole = as_integer(result);
    return whole ? wrapped({*whole}, type) : real_value(result);
  }
  if (base.is_known() && base.low.constant == 2)
    return wrapped(apply(Operator::shl, {1}, exponent.low), type);
  if (!exponent.is_known() || exponent.low.constant < 0 || exponent.low.constant > kLargestRunTimePower) {
    refuse(fmt::format(
        "a power that depends on a measurement needs the base 2 or a constant exponent from 0 to {}",
        kLargestRunTimePower));
  }
  Word product{1};
  for (int64_t k = 0; k < exponent.low.constant; ++k)
    product = apply(Operator::mul, std::move(product), base.low);
  return wrapped(std::move(product), type);
}

Value arithmetic(Symbol symbol, Value left, const Value& right, const Type& type) {
  if (symbol == Symbol::power) return integer_power(left, right, type);
  const bool is_unsigned = needs_unsigned(left.type, right.type);
  Operator op = is_unsigned ? Operator::remu : Operator::rem;
  if (symbol == Symbol::plus) op = Operator::add;
  if (symbol == Symbol::minus) op = Operator::sub;
  if (symbol == Symbol::times) op = Operator::mul;
  if (symbol == Symbol::divide) op = is_unsigned ? Operator::divu : Operator::div;
  return wrapped(apply(op, std::move(left.low), right.low), type);
}

Value on_integers(Symbol symbol, Value left, Value right) {
  if (is_comparison(symbol)) return comparison(symbol, left, right);
  if (is_bitwise(symbol)) return bitwise(symbol, std::move(left), std::move(right));
  if (is_shift(symbol)) return shift(symbol, std::move(left), right);
  if (left.words() > 1 || right.words() > 1) {
    if (!left.is_known() || !right.is_known())
      refuse("arithmetic on more than 64 measured bits is not supported");
    return on_reals(symbol, to_real(left), to_real(right));
  }
  const Type type = common_type(left.type, right.type);
  return arithmetic(symbol, std::move(left), right, type);
}

// Angles add, compare and scale as unsigned fractions of a turn. Anything else treats them as floats.
Value on_angles(Symbol symbol, Value left, Value right) {
  const bool left_is_angle = left.type.base == Base::angle, right_is_angle = right.type.base == Base::angle;
  const bool both = left_is_angle && right_is_angle;
  Type type = left_is_angle && (!both || left.type.width >= right.type.width) ? left.type : right.type;
  type.is_sized = true;
  const Value& other = left_is_angle ? right : left;
  const bool by_count = !both && other.type.base != Base::real && other.low.constant >= 0;
  if (by_count && left_is_angle && is_shift(symbol)) return shift(symbol, std::move(left), right);
  if (by_count && (symbol == Symbol::times || (symbol == Symbol::divide && left_is_angle))) {
    const Operator op = symbol == Symbol::times ? Operator::mul : Operator::divu;
    return wrapped(apply(op, std::move(left.low), right.low), type);
  }
  const bool adds = symbol == Symbol::plus || symbol == Symbol::minus;
  const bool divides = both && symbol == Symbol::divide;
  if (!adds && !divides && !is_comparison(symbol) && !is_bitwise(symbol)) {
    return on_reals(symbol, to_real(left), to_real(right));
  }
  Value result = on_integers(symbol, convert(std::move(left), type), convert(std::move(right), type));
  if (divides) result.type.base = Base::unsigned_integer;
  return result;
}

}  // namespace

Value unary(Symbol symbol, Value value) {
  if (symbol == Symbol::logical_not) return {kBool, is_zero(truth(value))};
  if (symbol == Symbol::bit_not) {
    if (value.type.base == Base::real) refuse("found a float, expected bits or an integer after '~'");
    const Type type = value.type;
    Value ones = type.base == Base::angle ? wrapped({-1}, type) : convert(integer_value(-1), type);
    return bitwise(Symbol::bit_xor, std::move(value), std::move(ones));
  }
  if (value.type.base == Base::real || value.words() > 1) return real_value(-to_real(value));
  const bool keeps_type = is_signed(value.type) || value.type.base == Base::angle;
  return wrapped(apply(Operator::sub, {0}, value.low), keeps_type ? value.type : kInteger);
}

Value binary(Symbol symbol, Value left, Value right) {
  if (left.type.base == Base::angle || right.type.base == Base::angle) {
    return on_angles(symbol, std::move(left), std::move(right));
  }
  if (left.type.base == Base::real || right.type.base == Base::real) {
    return on_reals(symbol, to_real(left), to_real(right));
  }
  return on_integers(symbol, std::move(left), std::move(right));
}

Value count_ones(const Value& value) {
  Word count;
  for (uint32_t k = 0; k < value.type.width; ++k)
    count = apply(Operator::add, std::move(count), extract(value, k, 1));
  return {kInteger, std::move(count)};
}

Value rotate_left(const Value& value, int64_t distance) {
  const int64_t width = std::max(value.type.width, 1U), up = (distance % width + width) % width;
  const Value bits = convert(value, {Base::bit, value.type.width, true});
  return convert(bitwise(Symbol::bit_or, moved(bits, -up), moved(bits, width - up)), value.type);
}

}  // namespace ketseal::qasm
