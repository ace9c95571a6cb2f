#include "oplog/classical.h"

#include <algorithm>

#include "support/bits.h"

namespace ketseal {

std::optional<int64_t> apply_operator(Operator op, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left), b = static_cast<uint64_t>(right);
  const bool divides =
      op == Operator::div || op == Operator::divu || op == Operator::rem || op == Operator::remu;
  if (divides && b == 0) return std::nullopt;
  switch (op) {
    case Operator::add: return static_cast<int64_t>(a + b);
    case Operator::sub: return static_cast<int64_t>(a - b);
    case Operator::mul: return static_cast<int64_t>(a * b);
    // The lowest value divided by -1 would trap.
    case Operator::div: return right == -1 ? static_cast<int64_t>(-a) : left / right;
    case Operator::rem: return right == -1 ? 0 : left % right;
    case Operator::divu: return static_cast<int64_t>(a / b);
    case Operator::remu: return static_cast<int64_t>(a % b);
    case Operator::bit_and: return left & right;
    case Operator::bit_or: return left | right;
    case Operator::bit_xor: return left ^ right;
    case Operator::shl: return b < 64 ? static_cast<int64_t>(a << b) : 0;
    case Operator::shr: return left >> std::min<uint64_t>(b, 63);
    case Operator::shru: return b < 64 ? static_cast<int64_t>(a >> b) : 0;
    case Operator::eq: return left == right ? 1 : 0;
    case Operator::lt: return left < right ? 1 : 0;
    case Operator::ltu: return a < b ? 1 : 0;
  }
  return std::nullopt;
}

uint64_t read_bits(std::span<const uint64_t> words, BitRange range) {
  const uint32_t word = range.first / 64, offset = range.first % 64;
  uint64_t value = words[word] >> offset;
  if (offset + range.count > 64) value |= words[word + 1] << (64 - offset);
  return value & low_bits(range.count);
}

void write_bits(std::span<uint64_t> words, BitRange range, uint64_t value) {
  const uint32_t word = range.first / 64, offset = range.first % 64;
  const uint64_t changed = (read_bits(words, range) ^ value) & low_bits(range.count);
  words[word] ^= changed << offset;
  if (offset + range.count > 64) words[word + 1] ^= changed >> (64 - offset);
}

std::optional<int64_t> evaluate(const Expression& expression, std::span<const uint64_t> words) {
  std::vector<int64_t> stack;
  stack.reserve(expression.size());
  for (const Token& token : expression) {
    if (const auto* constant = std::get_if<int64_t>(&token)) {
      stack.push_back(*constant);
    } else if (const auto* range = std::get_if<BitRange>(&token)) {
      stack.push_back(static_cast<int64_t>(read_bits(words, *range)));
    } else {
      const int64_t right = stack.back();
      stack.pop_back();
      const std::optional<int64_t> value = apply_operator(std::get<Operator>(token), stack.back(), right);
      if (!value) return std::nullopt;
      stack.back() = *value;
    }
  }
  return stack.back();
}

}  // namespace ketseal
