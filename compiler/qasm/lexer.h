#pragma once

#include <string>
#include <string_view>

#include "compiler/qasm/sources.h"

namespace ketseal::qasm {

struct Lexeme {
  enum class Kind {
    end,
    name,
    keyword,
    punctuation,
    integer,
    real,
    imaginary,
    duration,
    string,
    physical_qubit
  };

  Kind kind = Kind::end;
  std::string_view text;  // A string's is without its quotes.
  Location at;
  Name name = 0;
  Symbol symbol = Symbol::none;  // Of an operator, or of a compound assignment such as +=.
  bool assigns = false;

  bool is(std::string_view fixed) const {
    return (kind == Kind::punctuation || kind == Kind::keyword) && text == fixed;
  }
};

class Lexer {
 public:
  Lexer(Sources& sources, uint32_t file);

  Lexeme next();
  // What follows the last lexeme on its line.
  std::string_view take_line();

 private:
  char peek(size_t ahead = 0) const { return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0'; }
  Location here() const { return {file_, line_, static_cast<uint32_t>(offset_)}; }
  [[noreturn]] void fail(Location at, const std::string& message) const;

  void step();
  void skip_blanks();
  void skip_word();
  void skip_digits();
  Lexeme::Kind scan_number();
  void scan_string();
  void scan_punctuation(Lexeme& lexeme);

  Sources& sources_;
  uint32_t file_;
  std::string_view text_;
  size_t offset_ = 0;
  uint32_t line_ = 1;
};

// From the version line. With none it is 2 if the text includes qelib1.inc, and otherwise 3.
Dialect dialect_of(const std::string& path, std::string_view text);

}  // namespace ketseal::qasm
