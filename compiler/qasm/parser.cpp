#include "compiler/qasm/parser.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "compiler/qasm/limits.h"

namespace ketseal::qasm {
namespace {

using Kind = Expr::Kind;

constexpr auto kBaseTypes = std::to_array<std::pair<std::string_view, Base>>({
    {"qubit", Base::qubit},
    {"bit", Base::bit},
    {"bool", Base::boolean},
    {"int", Base::integer},
    {"uint", Base::unsigned_integer},
    {"angle", Base::angle},
    {"float", Base::real},
    {"duration", Base::duration},
    {"stretch", Base::duration},
});

// Of the binary operators that group from the left; 0 for anything else.
int precedence(const Lexeme& lexeme) {
  if (lexeme.assigns) return 0;
  switch (lexeme.symbol) {
    case Symbol::concatenate: return 1;
    case Symbol::logical_or: return 2;
    case Symbol::logical_and: return 3;
    case Symbol::bit_or: return 4;
    case Symbol::bit_xor: return 5;
    case Symbol::bit_and: return 6;
    case Symbol::equal:
    case Symbol::not_equal: return 7;
    case Symbol::less:
    case Symbol::less_equal:
    case Symbol::greater:
    case Symbol::greater_equal: return 8;
    case Symbol::shift_left:
    case Symbol::shift_right: return 9;
    case Symbol::plus:
    case Symbol::minus: return 10;
    case Symbol::times:
    case Symbol::divide:
    case Symbol::modulo: return 11;
    default: return 0;
  }
}

Expr around(Kind kind, Location at, Expr first) {
  Expr result{.kind = kind, .at = at};
  result.operands.reserve(2);
  result.operands.push_back(std::move(first));
  return result;
}

void join(Expr& left, Symbol symbol, Expr right) {
  const Location at = left.at;
  if (left.kind != Kind::chain) left = around(Kind::chain, at, std::move(left));
  right.joined_by = symbol;
  left.operands.push_back(std::move(right));
}

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

std::vector<Expr> words_of(std::string_view digits, int base) {
  std::vector<Expr> words;
  for (const uint64_t word : parse_words(digits, base))
    words.push_back({.kind = Kind::integer, .integer = word});
  return words;
}

// Removes a prefix such as 0x.
int take_base(std::string_view& digits) {
  if (digits.size() < 2 || digits[1] <= '9') return 10;
  const char letter = static_cast<char>(digits[1] | 0x20);
  digits.remove_prefix(2);
  return letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
}

}  // namespace

Parser::Parser(Sources& sources, uint32_t file)
    : sources_(sources), lexer_(sources, file), current_(lexer_.next()) {
  if (accept("OPENQASM")) version();
}

Lexeme Parser::take() {
  return std::exchange(current_, lexer_.next());
}

void Parser::expect(std::string_view fixed) {
  if (!accept(fixed)) expected(fmt::format("'{}'", fixed));
}

Name Parser::name() {
  if (current_.kind != Lexeme::Kind::name) expected("a name");
  return take().name;
}

void Parser::fail(Location at, const std::string& message, ErrorKind kind) const {
  throw Error(kind, sources_.position(at), message);
}

void Parser::expected(std::string_view what) const {
  std::string found = fmt::format("'{:.40}'", current_.text);
  if (current_.kind == Lexeme::Kind::end) found = "the end of the text";
  if (current_.kind == Lexeme::Kind::string) found = "a string";
  if (current_.kind == Lexeme::Kind::keyword) found = "the keyword " + found;
  fail(current_.at, fmt::format("found {}, expected {}", found, what));
}

void Parser::check_depth() const {
  if (depth_ > kMaxSyntaxDepth) {
    fail(current_.at, fmt::format("brackets and blocks nest deeper than the limit of {}", kMaxSyntaxDepth),
         ErrorKind::limit);
  }
}

Expr Parser::lone_expression() {
  Expr result = expression();
  if (current_.kind != Lexeme::Kind::end) expected("the end of the value");
  return result;
}

Expr Parser::expression(int least_precedence) {
  Expr left = unary();
  for (int level = 0; (level = precedence(current_)) >= least_precedence;) {
    const Nesting nesting(depth_);
    const Symbol symbol = take().symbol;
    join(left, symbol, expression(level + 1));
  }
  return left;
}

Expr Parser::unary() {
  const Nesting nesting(depth_);
  check_depth();
  if (accept("+")) return unary();
  if (current_.is("-") || current_.is("!") || current_.is("~")) {
    const Lexeme sign = take();
    Expr result = around(Kind::unary, sign.at, unary());
    result.symbol = sign.symbol;
    return result;
  }
  Expr base = indexed(primary());
  if (current_.symbol == Symbol::power && !current_.assigns) {
    take();
    join(base, Symbol::power, unary());
  }
  return base;
}

Expr Parser::indexed(Expr base) {
  if (!current_.is("[")) return base;
  const Location at = base.at;
  Expr result = around(Kind::index, at, std::move(base));
  while (accept("[")) {
    result.operands.push_back(index());
    while (accept(",")) result.operands.push_back(index());
    expect("]");
  }
  return result;
}

Expr Parser::index() {
  const auto part = [&] { return current_.is(":") || current_.is("]") ? Expr{} : expression(); };
  const Location at = current_.at;
  Expr start = current_.is(":") ? Expr{} : expression();
  if (!accept(":")) return start;
  Expr range = around(Kind::range, at, std::move(start));
  range.operands.push_back(part());
  if (accept(":")) {
    range.operands.push_back(part());
  } else {
    range.operands.insert(range.operands.begin() + 1, Expr{});
  }
  return range;
}

Expr Parser::primary() {
  const Location at = current_.at;
  switch (current_.kind) {
    case Lexeme::Kind::integer:
    case Lexeme::Kind::real: return number();
    case Lexeme::Kind::string: return bit_string();
    case Lexeme::Kind::physical_qubit: return operand();
    case Lexeme::Kind::keyword: return keyword_expression();
    case Lexeme::Kind::imaginary: return {.kind = Kind::imaginary, .at = take().at};
    case Lexeme::Kind::duration: return {.kind = Kind::duration, .at = take().at};
    case Lexeme::Kind::name: {
      const Name identifier = name();
      if (!accept("(")) return {.kind = Kind::name, .at = at, .name = identifier};
      return {.kind = Kind::call, .at = at, .name = identifier, .operands = expressions(")")};
    }
    default: break;
  }
  if (accept("{")) return {.kind = Kind::set, .at = at, .operands = expressions("}")};
  if (!accept("(")) expected("an expression");
  Expr inner = expression();
  expect(")");
  return inner;
}

Expr Parser::keyword_expression() {
  const Lexeme keyword = current_;
  if (accept("true")) return {.kind = Kind::boolean, .at = keyword.at, .integer = 1};
  if (accept("false")) return {.kind = Kind::boolean, .at = keyword.at};
  if (accept("measure")) return around(Kind::measure, keyword.at, operand());
  if (accept("pow")) {
    expect("(");
    return {.kind = Kind::call, .at = keyword.at, .name = keyword.name, .operands = expressions(")")};
  }
  if (accept("durationof")) {
    expect("(");
    braces();
    expect(")");
    return {.kind = Kind::duration, .at = keyword.at};
  }
  const std::optional<Base> base = base_type();
  if (!base || base == Base::qubit) expected("an expression");
  take();
  std::optional<Expr> width = bracketed();
  expect("(");
  Expr cast = around(Kind::cast, keyword.at, expression());
  expect(")");
  cast.base = *base;
  if (width) cast.operands.push_back(std::move(*width));
  return cast;
}

Expr Parser::number() {
  const Lexeme lexeme = take();
  if (lexeme.text.size() > kMaxNumberCharacters) {
    fail(lexeme.at, fmt::format("the number is longer than the limit of {} characters", kMaxNumberCharacters),
         ErrorKind::limit);
  }
  const bool has_underscores = lexeme.text.find('_') != std::string_view::npos;
  const std::string cleaned = has_underscores ? without_underscores(lexeme.text) : "";
  std::string_view digits = has_underscores ? cleaned : lexeme.text;
  if (lexeme.kind == Lexeme::Kind::real) {
    try {
      return {.kind = Kind::real, .at = lexeme.at, .real = parse_real(digits)};
    } catch (const Error& error) {
      fail(lexeme.at, error.what());
    }
  }
  const int base = take_base(digits);
  Expr result{.kind = Kind::integer, .at = lexeme.at};
  const auto [end, fault] =
      std::from_chars(digits.data(), digits.data() + digits.size(), result.integer, base);
  if (digits.empty() || end != digits.data() + digits.size()) {
    fail(lexeme.at, fmt::format("found '{:.40}', expected digits in base {}", lexeme.text, base));
  }
  if (fault == std::errc{}) return result;
  return {.kind = Kind::long_integer, .at = lexeme.at, .operands = words_of(digits, base)};
}

Expr Parser::bit_string() {
  const std::string digits = without_underscores(current_.text);
  if (digits.empty() || digits.find_first_not_of("01") != std::string::npos)
    expected("bits such as \"0110\"");
  return {
      .kind = Kind::bit_string, .at = take().at, .integer = digits.size(), .operands = words_of(digits, 2)};
}

Expr Parser::operand() {
  if (current_.kind == Lexeme::Kind::name) {
    const Lexeme identifier = take();
    return indexed({.kind = Kind::name, .at = identifier.at, .name = identifier.name});
  }
  if (current_.kind != Lexeme::Kind::physical_qubit) expected("a qubit or a register");
  const Lexeme qubit = take();
  const std::string digits = without_underscores(qubit.text.substr(1));
  Expr result{.kind = Kind::physical_qubit, .at = qubit.at, .integer = UINT64_MAX};  // If it is out of range.
  std::from_chars(digits.data(), digits.data() + digits.size(), result.integer);
  return result;
}

// Up to and including the closer. A last comma is allowed.
std::vector<Expr> Parser::expressions(std::string_view closer) {
  std::vector<Expr> list;
  while (!accept(closer)) {
    list.push_back(expression());
    if (!accept(",") && !current_.is(closer)) expected(fmt::format("',' or '{}'", closer));
  }
  return list;
}

std::optional<Expr> Parser::bracketed() {
  if (!accept("[")) return std::nullopt;
  Expr inner = expression();
  expect("]");
  return inner;
}

std::optional<Base> Parser::base_type() const {
  if (current_.is("complex")) fail(current_.at, "the type 'complex' is not supported");
  for (const auto& [keyword, base] : kBaseTypes) {
    if (current_.is(keyword)) return base;
  }
  return std::nullopt;
}

}  // namespace ketseal::qasm
