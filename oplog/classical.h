#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace ketseal {

// Up to 64 neighbouring classical bits, read as a number whose lowest bit is `first`.
struct BitRange {
  uint32_t first = 0;
  uint32_t count = 1;
  friend bool operator==(const BitRange&, const BitRange&) = default;
};

// Each takes two 64-bit two's-complement values and gives one, modulo 2^64. A name that ends in u reads them
// as unsigned. Comparisons give 0 or 1. Division truncates, and a remainder has the dividend's sign. A shift
// count is unsigned, and one of 64 or more shifts everything out.
enum class Operator {
  add,
  sub,
  mul,
  div,
  divu,
  rem,
  remu,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  shr,
  shru,
  eq,
  lt,
  ltu
};

// In postfix order: a constant or a range pushes its value, and an operator pops two and pushes one.
using Token = std::variant<int64_t, BitRange, Operator>;
using Expression = std::vector<Token>;

// Nothing, for a division by zero.
std::optional<int64_t> apply_operator(Operator op, int64_t left, int64_t right);

// Classical bits, 64 to a word, lowest first.
uint64_t read_bits(std::span<const uint64_t> words, BitRange range);
void write_bits(std::span<uint64_t> words, BitRange range, uint64_t value);

// The expression must be well formed. Nothing, for a division by zero.
std::optional<int64_t> evaluate(const Expression& expression, std::span<const uint64_t> words);

}  // namespace ketseal
