#include "compiler/qasm/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal::qasm {
namespace {

bool equals(const Word& word, int64_t constant) {
  return word.is_known() && word.constant == constant;
}

bool leaves_left_alone(Operator op, const Word& right) {
  if (op == Operator::bit_and) return equals(right, -1);
  return equals(right, 0) && (op == Operator::add || op == Operator::sub || op == Operator::bit_or ||
                              op == Operator::bit_xor || op == Operator::shl || op == Operator::shru);
}

Word masked(Word word, uint32_t width) {
  return apply(Operator::bit_and, std::move(word), {static_cast<int64_t>(low_bits(width))});
}

Word sign_extended(Word word, uint32_t width) {
  if (width == 64) return word;
  const Word spare{64 - width};
  return apply(Operator::shr, apply(Operator::shl, std::move(word), spare), spare);
}

// Keeps the bits and gives them another type.
Value resized(Value value, const Type& type) {
  const bool from_signed = value.type.base == Base::integer, to_signed = type.base == Base::integer;
  const bool fits =
      from_signed == to_signed ? value.type.width <= type.width : to_signed && value.type.width < type.width;
  const size_t words = std::max<size_t>((type.width + 63) / 64, 1);
  if (words != value.words()) {
    value.high.resize(words - 1, from_signed ? apply(Operator::shr, value.low, {63}) : Word{});
  }
  value.type = type;
  if (fits) return value;
  Word& top = value.high.empty() ? value.low : value.high.back();
  const auto top_width = static_cast<uint32_t>(type.width - 64 * (words - 1));
  top = to_signed ? sign_extended(std::move(top), top_width) : masked(std::move(top), top_width);
  return value;
}

// An angle's bits are a fraction of a turn, so a change of width keeps the high ones, rounded to nearest.
Value angle_from_turns(Word turns, const Type& type) {
  if (type.width < 64)
    turns = apply(Operator::add, std::move(turns), {static_cast<int64_t>(bit(63 - type.width))});
  return {type, apply(Operator::shru, std::move(turns), {64 - type.width})};
}

Value to_angle(Value value, const Type& type) {
  if (value.type.base == Base::bit) return resized(std::move(value), type);
  if (value.type.base != Base::angle) {
    return angle_from_turns({static_cast<int64_t>(turns_of(to_real(value)).fraction)}, type);
  }
  if (value.type.width > type.width) {
    return angle_from_turns(apply(Operator::shl, std::move(value.low), {64 - value.type.width}), type);
  }
  return {type, apply(Operator::shl, std::move(value.low), {type.width - value.type.width})};
}

Value truncated(const Real& real) {
  const std::optional<int64_t> whole =
      as_integer(ketseal::apply(real.sign < 0 ? RealFunction::ceiling : RealFunction::floor, real));
  if (!whole) throw Error(ErrorKind::input, "the number does not fit a 64-bit integer");
  return integer_value(*whole);
}

}  // namespace

Word apply(Operator op, Word left, const Word& right) {
  if (left.is_known() && right.is_known()) {
    const std::optional<int64_t> result = apply_operator(op, left.constant, right.constant);
    if (!result) throw Error(ErrorKind::input, "division by zero");
    return {*result};
  }
  if (leaves_left_alone(op, right)) return left;
  if (op == Operator::bit_or && equals(left, 0)) return right;
  if (op == Operator::bit_and && (equals(left, 0) || equals(right, 0))) return {};
  Expression code = code_of(std::move(left));
  if (right.is_known()) code.emplace_back(right.constant);
  code.insert(code.end(), right.code.begin(), right.code.end());
  code.emplace_back(op);
  if (code.size() > limits::kExpressionTokens) {
    throw Error(ErrorKind::limit,
                fmt::format("an expression of measured bits is longer than the limit of {} terms",
                            limits::kExpressionTokens));
  }
  return {0, std::move(code)};
}

Word is_zero(Word word) {
  return apply(Operator::eq, std::move(word), {0});
}

Expression code_of(Word word) {
  if (word.is_known()) word.code.emplace_back(word.constant);
  return std::move(word.code);
}

bool may_fault(const Word& word) {
  return std::ranges::any_of(word.code, [](const Token& token) {
    const auto* op = std::get_if<Operator>(&token);
    return op != nullptr &&
           (*op == Operator::div || *op == Operator::divu || *op == Operator::rem || *op == Operator::remu);
  });
}

std::string describe(const Type& type) {
  constexpr std::array kNames = {"qubit", "bit", "bool", "int", "uint", "angle", "float", "duration"};
  const char* name = kNames[static_cast<size_t>(type.base)];
  return type.is_sized ? fmt::format("{}[{}]", name, type.width) : name;
}

bool Value::is_known() const {
  return low.is_known() && std::ranges::all_of(high, &Word::is_known);
}

const Word& Value::word(size_t index) const {
  static const Word zero;
  return index == 0 ? low : index < words() ? high[index - 1] : zero;
}

void Value::set_word(size_t index, Word word) {
  if (index >= words()) high.resize(index);
  (index == 0 ? low : high[index - 1]) = std::move(word);
}

Value integer_value(int64_t integer) {
  return {kInteger, {integer}};
}

Value real_value(const Real& real) {
  return {.type = kReal, .real = real};
}

Word extract(const Value& value, int64_t first, uint32_t count) {
  const int64_t index = first >> 6, offset = first & 63;
  const auto word = [&](int64_t k) { return k < 0 ? Word{} : value.word(static_cast<size_t>(k)); };
  Word result = apply(Operator::shru, word(index), {offset});
  if (offset + count > 64) {
    result = apply(Operator::bit_or, std::move(result), apply(Operator::shl, word(index + 1), {64 - offset}));
  }
  const bool rest_is_zero = value.type.base != Base::integer && first + count >= value.type.width;
  return rest_is_zero ? result : masked(std::move(result), count);
}

Word truth(const Value& value) {
  if (value.type.base == Base::real) return {compare(value.real, {}) != 0 ? 1 : 0};
  if (value.type.width == 1 && value.type.base != Base::integer) return value.low;
  Word any = value.low;
  for (const Word& word : value.high) any = apply(Operator::bit_or, std::move(any), word);
  return apply(Operator::ltu, {0}, any);
}

int64_t integer_of(const Value& value, std::string_view what) {
  if (value.type.base == Base::real || value.type.base == Base::angle) {
    throw Error(ErrorKind::input,
                fmt::format("found {}, expected an integer as {}", describe(value.type), what));
  }
  if (!value.is_known()) refuse_measured(what);
  const bool too_large =
      std::ranges::any_of(value.high, [](const Word& word) { return word.constant != 0; }) ||
      (value.type.base != Base::integer && value.low.constant < 0);
  if (too_large) throw Error(ErrorKind::limit, fmt::format("{} must be below the limit of 2^63", what));
  return value.low.constant;
}

void refuse_measured(std::string_view what) {
  throw Error(ErrorKind::input,
              fmt::format("{} that depends on a measurement is not supported; branch on the "
                          "measurement with 'if' or 'switch' instead",
                          what));
}

Real to_real(const Value& value) {
  if (value.type.base == Base::real) return value.real;
  if (!value.is_known()) refuse_measured("an angle or a float");
  if (value.type.base == Base::integer) return real_of(value.low.constant);
  Real result = real_of(static_cast<uint64_t>(value.word(value.words() - 1).constant));
  for (size_t k = value.words() - 1; k-- != 0;) {
    result = result * real_of(0x1p64) + real_of(static_cast<uint64_t>(value.word(k).constant));
  }
  return value.type.base == Base::angle ? result / real_of(bit(value.type.width - 1)) * real_pi() : result;
}

Value convert(Value value, const Type& type) {
  switch (type.base) {
    case Base::real: return real_value(to_real(value));
    case Base::boolean: return {kBool, truth(value)};
    case Base::angle: return to_angle(std::move(value), type);
    default: break;
  }
  if (value.type.base != Base::real) return resized(std::move(value), type);
  if (type.base == Base::bit) throw Error(ErrorKind::input, "found a float, expected bits");
  return resized(truncated(value.real), type);
}

}  // namespace ketseal::qasm
