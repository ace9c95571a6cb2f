#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/qasm/lexer.h"
#include "compiler/qasm/syntax.h"

namespace ketseal::qasm {

// Recursive descent over one file of either dialect. They differ only in keywords and in what ^ means.
class Parser {
 public:
  Parser(Sources& sources, uint32_t file);

  // The next top-level statement, so that a long file is never held as a tree. Nothing at the end.
  std::optional<Statement> next();
  // The whole file as one expression.
  Expr lone_expression();

 private:
  // parser.cpp: lexemes and expressions.
  Lexeme take();
  bool accept(std::string_view fixed) {
    if (!current_.is(fixed)) return false;
    current_ = lexer_.next();
    return true;
  }
  void expect(std::string_view fixed);
  Name name();
  [[noreturn]] void fail(Location at, const std::string& message, ErrorKind kind = ErrorKind::input) const;
  [[noreturn]] void expected(std::string_view what) const;
  void check_depth() const;

  Expr expression(int least_precedence = 1);
  Expr unary();
  Expr indexed(Expr base);
  Expr index();
  Expr primary();
  Expr keyword_expression();
  Expr number();
  Expr bit_string();
  Expr operand();
  std::vector<Expr> expressions(std::string_view closer);
  std::optional<Expr> bracketed();
  std::optional<Base> base_type() const;

  // parse_statement.cpp
  using Node = decltype(Statement::node);
  void skip_directives();
  Statement statement();
  Node keyword_statement();
  std::optional<Node> top_level_statement();
  std::optional<Node> control_statement();
  Block body();
  Block braces();
  Expr condition();
  void version();
  TypeSyntax type();
  Variable variable();
  Declaration declaration(Declaration::Kind kind);
  Assignment assignment(Expr target);
  Node measurement();
  std::vector<Expr> operands();
  GateCall gate_call(std::vector<Modifier> modifiers, Name gate);
  std::vector<Modifier> modifiers();
  std::vector<Name> names(std::string_view closer);
  GateDefinition gate_definition(bool is_opaque);
  Subroutine subroutine();
  For for_loop();
  Switch switch_cases();
  Jump jump(Jump::Kind kind);

  Sources& sources_;
  Lexer lexer_;
  Lexeme current_;
  uint32_t depth_ = 0;
  uint32_t loops_ = 0;
  bool in_subroutine_ = false;
};

}  // namespace ketseal::qasm
