#include "compiler/qasm/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ketseal::qasm {
namespace {

using Kind = Lexeme::Kind;

constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr auto kTimeUnits = std::to_array<std::string_view>({"dt", "ns", "us", "µs", "μs", "ms", "s"});

struct Spelling {
  std::string_view text;
  Symbol symbol;
  bool has_compound_form = false;
};

// Longer ones first.
constexpr auto kOperators = std::to_array<Spelling>({
    {"->", Symbol::none},
    {"**", Symbol::power, true},
    {"++", Symbol::concatenate},
    {"-", Symbol::minus, true},
    {"*", Symbol::times, true},
    {"/", Symbol::divide, true},
    {"+", Symbol::plus, true},
    {"||", Symbol::logical_or},
    {"&&", Symbol::logical_and},
    {"==", Symbol::equal},
    {"!=", Symbol::not_equal},
    {"<<", Symbol::shift_left, true},
    {">>", Symbol::shift_right, true},
    {"<=", Symbol::less_equal},
    {">=", Symbol::greater_equal},
    {"<", Symbol::less},
    {">", Symbol::greater},
    {"%", Symbol::modulo, true},
    {"|", Symbol::bit_or, true},
    {"^", Symbol::bit_xor, true},
    {"&", Symbol::bit_and, true},
    {"!", Symbol::logical_not},
    {"~", Symbol::bit_not},
    {"=", Symbol::none},
});

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_ascii(char c) {
  return (c & 0x80) == 0;
}

bool stands_alone(char c) {
  return c == '[' || c == ']' || c == ';' || c == ',' || c == '(' || c == ')' || c == '{' || c == '}' ||
         c == ':' || c == '@' || c == '#';
}

// The length of the well-formed UTF-8 character of several bytes that starts the text, or 0.
size_t multibyte_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 0;
  if (length == 0 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = (code << 6) | static_cast<uint32_t>(byte & 0x3F);
  }
  constexpr std::array<uint32_t, 3> kLeast = {0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return code >= kLeast[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

Lexer::Lexer(Sources& sources, uint32_t file) : sources_(sources), file_(file), text_(sources.text(file)) {}

void Lexer::fail(Location at, const std::string& message) const {
  throw Error(ErrorKind::input, sources_.position(at), message);
}

void Lexer::step() {
  if (peek() == '\n' || (peek() == '\r' && peek(1) != '\n')) ++line_;
  ++offset_;
}

std::string_view Lexer::take_line() {
  const size_t start = offset_;
  while (offset_ < text_.size() && peek() != '\n' && peek() != '\r') ++offset_;
  return text_.substr(start, offset_ - start);
}

void Lexer::skip_blanks() {
  for (;;) {
    const char c = peek();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      step();
    } else if (c == '/' && peek(1) == '/') {
      take_line();
    } else if (c == '/' && peek(1) == '*') {
      const size_t end = text_.find("*/", offset_ + 2);
      if (end == std::string_view::npos) fail(here(), "this comment is never closed; expected '*/'");
      while (offset_ < end + 2) step();
    } else if (c == kNoBreakSpace[0] && peek(1) == kNoBreakSpace[1]) {
      offset_ += kNoBreakSpace.size();
    } else {
      return;
    }
  }
}

void Lexer::skip_word() {
  for (;;) {
    if (is_letter(peek()) || is_digit(peek())) {
      ++offset_;
    } else if (is_ascii(peek()) || text_.substr(offset_).starts_with(kNoBreakSpace)) {
      return;
    } else if (const size_t length = multibyte_length(text_.substr(offset_))) {
      offset_ += length;
    } else {
      fail(here(), fmt::format("found the byte 0x{:02X}, expected UTF-8 text", peek() & 0xFF));
    }
  }
}

void Lexer::skip_digits() {
  while (is_digit(peek()) || (peek() == '_' && is_digit(peek(1)))) ++offset_;
}

Kind Lexer::scan_number() {
  const Location start = here();
  if (peek() == '0' && is_letter(peek(1)) &&
      std::string_view("xXbBoO").find(peek(1)) != std::string_view::npos) {
    skip_word();
    return Kind::integer;
  }
  Kind kind = Kind::integer;
  skip_digits();
  if (peek() == '.') {
    kind = Kind::real;
    ++offset_;
    skip_digits();
  }
  const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
  if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
    kind = Kind::real;
    offset_ += 1 + sign;
    skip_digits();
  }
  const size_t end = offset_;
  skip_word();
  const std::string_view unit = text_.substr(end, offset_ - end);
  if (unit.empty()) return kind;
  if (std::ranges::count(kTimeUnits, unit) != 0) return Kind::duration;
  if (unit == "im" || unit == "j") return Kind::imaginary;
  fail(start,
       fmt::format("found '{:.40}' right after a number, expected an operator or a unit of time", unit));
}

void Lexer::scan_string() {
  const Location start = here();
  const char quote = peek();
  for (++offset_; peek() != quote; ++offset_) {
    if (static_cast<unsigned char>(peek()) < ' ')
      fail(start, "this string is never closed; expected a quote");
  }
  ++offset_;
}

void Lexer::scan_punctuation(Lexeme& lexeme) {
  const char c = peek();
  if (stands_alone(c)) {
    ++offset_;
    return;
  }
  const std::string_view rest = text_.substr(offset_);
  const auto* found = std::ranges::find_if(kOperators, [&](const Spelling& spelling) {
    return spelling.text[0] == c && rest.starts_with(spelling.text);
  });
  if (found == kOperators.end()) {
    const bool printable = c > ' ' && c <= '~';
    const std::string what = printable ? fmt::format("'{}'", c) : fmt::format("the byte 0x{:02X}", c & 0xFF);
    fail(here(), fmt::format("found {}, expected OpenQASM text", what));
  }
  offset_ += found->text.size();
  lexeme.symbol = found->symbol;
  if (found->symbol == Symbol::bit_xor && sources_.dialect() == Dialect::two) lexeme.symbol = Symbol::power;
  lexeme.assigns = found->text == "=";
  if (found->has_compound_form && peek() == '=') {
    lexeme.assigns = true;
    ++offset_;
  }
}

Lexeme Lexer::next() {
  skip_blanks();
  Lexeme lexeme{.at = here()};
  if (offset_ == text_.size()) return lexeme;
  const char c = peek();
  if (is_letter(c) || !is_ascii(c)) {
    lexeme.kind = Kind::name;
    skip_word();
  } else if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    lexeme.kind = scan_number();
  } else if (c == '$' && is_digit(peek(1))) {
    lexeme.kind = Kind::physical_qubit;
    ++offset_;
    skip_digits();
  } else if (c == '"' || c == '\'') {
    lexeme.kind = Kind::string;
    scan_string();
  } else {
    lexeme.kind = Kind::punctuation;
    scan_punctuation(lexeme);
  }
  lexeme.text = text_.substr(lexeme.at.offset, offset_ - lexeme.at.offset);
  if (lexeme.kind == Kind::string) lexeme.text = lexeme.text.substr(1, lexeme.text.size() - 2);
  if (lexeme.kind == Kind::name) {
    lexeme.name = sources_.intern(lexeme.text);
    if (sources_.is_keyword(lexeme.name)) lexeme.kind = Kind::keyword;
  }
  return lexeme;
}

Dialect dialect_of(const std::string& path, std::string_view text) {
  Sources sources(Dialect::two);
  Lexer lexer(sources, sources.borrow(path, text));
  Lexeme lexeme = lexer.next();
  if (lexeme.is("OPENQASM")) return lexer.next().text.starts_with('2') ? Dialect::two : Dialect::three;
  const size_t last_mention = text.rfind("qelib1.inc");
  if (last_mention == std::string_view::npos) return Dialect::three;
  for (; lexeme.kind != Kind::end && lexeme.at.offset < last_mention; lexeme = lexer.next()) {
    if (lexeme.is("#")) lexer.take_line();
    if (lexeme.is("include") && lexer.next().text == "qelib1.inc") return Dialect::two;
  }
  return Dialect::three;
}

}  // namespace ketseal::qasm
