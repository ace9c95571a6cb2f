#include <fmt/core.h>

#include <algorithm>

#include "compiler/qasm/parser.h"

namespace ketseal::qasm {
namespace {

// Whether the text starts with this word, which is then removed.
bool take_word(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

}  // namespace

std::optional<Statement> Parser::next() {
  skip_directives();
  if (current_.kind == Lexeme::Kind::end) return std::nullopt;
  return statement();
}

void Parser::version() {
  const std::string_view text = current_.text;
  const bool is_known = text == "2" || text == "2.0" || text == "3" || text.starts_with("3.");
  if (!is_known) expected("the version 2.0 or 3");
  take();
  expect(";");
}

// Pragmas and annotations.
void Parser::skip_directives() {
  while (current_.is("#") || current_.is("@") || current_.is("pragma")) {
    std::string_view line = lexer_.take_line();
    if (current_.is("#") && !take_word(line, "pragma")) expected("a statement or '#pragma'");
    // Braket writes some operations as pragmas, and to skip one would give a wrong answer.
    if (take_word(line, "braket")) {
      for (const std::string_view operation : {"noise", "unitary"}) {
        if (take_word(line, operation)) {
          fail(current_.at, fmt::format("the pragma 'braket {}' is not supported", operation));
        }
      }
    }
    take();
  }
}

Statement Parser::statement() {
  const Nesting nesting(depth_);
  check_depth();
  skip_directives();
  const Location at = current_.at;
  if (current_.kind == Lexeme::Kind::name) {
    const Name first = name();
    if (!current_.assigns && !current_.is("[")) return {at, gate_call({}, first)};
    return {at, assignment(indexed({.kind = Expr::Kind::name, .at = at, .name = first}))};
  }
  if (current_.is("{")) return {at, Scope{braces()}};
  if (accept(";")) return {at, Scope{}};
  if (std::optional<Node> node = control_statement()) return {at, std::move(*node)};
  if (std::optional<Node> node = top_level_statement()) {
    if (depth_ > 1) fail(at, "this statement is allowed only at the top level of a file");
    return {at, std::move(*node)};
  }
  return {at, keyword_statement()};
}

std::optional<Parser::Node> Parser::top_level_statement() {
  if (accept("gate")) return gate_definition(false);
  if (accept("opaque")) return gate_definition(true);
  if (accept("def")) return subroutine();
  if (accept("input")) return declaration(Declaration::Kind::input);
  if (accept("output") || current_.is("qreg") || current_.is("qubit")) {
    return declaration(Declaration::Kind::plain);
  }
  if (!accept("include")) return std::nullopt;
  if (current_.kind != Lexeme::Kind::string) expected("a file name in quotes");
  const Include include{take().text};
  expect(";");
  return include;
}

std::optional<Parser::Node> Parser::control_statement() {
  if (accept("if")) {
    Branch branch{.condition = condition(), .then = body()};
    if (accept("else")) branch.otherwise = body();
    return branch;
  }
  if (accept("while")) {
    const Nesting loop(loops_);
    return While{condition(), body()};
  }
  if (accept("for")) return for_loop();
  if (accept("switch")) return switch_cases();
  if (current_.is("break")) return jump(Jump::Kind::break_loop);
  if (current_.is("continue")) return jump(Jump::Kind::continue_loop);
  if (current_.is("return")) return jump(Jump::Kind::return_from_call);
  if (current_.is("end")) return jump(Jump::Kind::end_program);
  return std::nullopt;
}

Parser::Node Parser::keyword_statement() {
  if (current_.is("measure")) return measurement();
  if (accept("reset")) {
    ResetQubits reset{operand()};
    expect(";");
    return reset;
  }
  if (accept("barrier") || accept("nop")) return Idle{operands()};
  if (accept("delay")) {
    if (!bracketed()) expected("a duration in square brackets");
    return Idle{operands()};
  }
  if (accept("box")) {
    bracketed();
    return Scope{braces()};
  }
  if (accept("let")) {
    Alias alias{.name = name()};
    expect("=");
    alias.target = expression();
    expect(";");
    return alias;
  }
  if (accept("const")) return declaration(Declaration::Kind::constant);
  if (current_.is("creg") || current_.is("array") || base_type())
    return declaration(Declaration::Kind::plain);
  if (current_.is("extern")) fail(current_.at, "'extern' functions are not supported");
  if (current_.is("cal") || current_.is("defcal") || current_.is("defcalgrammar")) {
    fail(current_.at,
         fmt::format("'{}' is not supported: Ketseal simulates gates, not pulses", current_.text));
  }
  std::vector<Modifier> list = modifiers();
  if (list.empty()) expected("a statement");
  const Name gate = name();
  return gate_call(std::move(list), gate);
}

Block Parser::body() {
  if (current_.is("{")) return braces();
  Block block;
  block.push_back(statement());
  return block;
}

Block Parser::braces() {
  expect("{");
  Block block;
  for (skip_directives(); !accept("}"); skip_directives()) {
    if (current_.kind == Lexeme::Kind::end) expected("'}'");
    block.push_back(statement());
  }
  return block;
}

Expr Parser::condition() {
  expect("(");
  Expr inner = expression();
  expect(")");
  return inner;
}

TypeSyntax Parser::type() {
  const bool is_readonly = accept("readonly");
  accept("mutable");
  const bool is_array = accept("array");
  if (is_array) expect("[");
  const std::optional<Base> base = base_type();
  if (!base || (is_array && base == Base::qubit)) expected(is_array ? "a classical type" : "a type");
  take();
  TypeSyntax result{.base = *base, .width = bracketed(), .is_array = is_array, .is_readonly = is_readonly};
  if (!is_array) return result;
  expect(",");
  if (accept("#")) {
    if (current_.text != "dim") expected("'dim'");
    take();
    expect("=");
    expressions("]");
  } else {
    result.shape = expressions("]");
  }
  return result;
}

Variable Parser::variable() {
  if (!current_.is("qreg") && !current_.is("creg")) return {type(), name()};
  const Base base = take().text == "qreg" ? Base::qubit : Base::bit;
  const Name identifier = name();
  return {{.base = base, .width = bracketed()}, identifier};
}

Declaration Parser::declaration(Declaration::Kind kind) {
  Declaration result{.kind = kind, .variable = variable()};
  const bool is_qubit = result.variable.type.base == Base::qubit;
  if (is_qubit && kind != Declaration::Kind::plain) expected("a classical variable, not a qubit, before it");
  if (kind == Declaration::Kind::constant && !current_.is("=")) expected("'=' and the constant's value");
  if (kind != Declaration::Kind::input && !is_qubit && accept("=")) result.value = expression();
  expect(";");
  return result;
}

Assignment Parser::assignment(Expr target) {
  if (!current_.assigns) expected("'='");
  Assignment result{.target = std::move(target), .symbol = take().symbol, .value = expression()};
  expect(";");
  return result;
}

Parser::Node Parser::measurement() {
  Expr value = keyword_expression();
  if (accept(";")) return Discard{std::move(value)};
  if (!accept("->")) expected("'->' or ';'");
  Assignment result{.target = operand(), .value = std::move(value)};
  expect(";");
  return result;
}

// Up to and including the semicolon.
std::vector<Expr> Parser::operands() {
  std::vector<Expr> list;
  list.reserve(2);
  while (!accept(";")) {
    list.push_back(operand());
    if (!accept(",") && !current_.is(";")) expected("',' or ';'");
  }
  return list;
}

GateCall Parser::gate_call(std::vector<Modifier> modifiers, Name gate) {
  GateCall call{.modifiers = std::move(modifiers), .name = gate};
  if (accept("(")) call.arguments = expressions(")");
  bracketed();  // A duration.
  call.operands = operands();
  return call;
}

std::vector<Modifier> Parser::modifiers() {
  std::vector<Modifier> list;
  for (;; expect("@")) {
    if (accept("inv")) {
      list.push_back({Modifier::Kind::inv});
    } else if (accept("pow")) {
      list.push_back({Modifier::Kind::pow, condition()});
    } else if (current_.is("ctrl") || current_.is("negctrl")) {
      list.push_back({take().text == "ctrl" ? Modifier::Kind::ctrl : Modifier::Kind::negctrl});
      if (current_.is("(")) list.back().argument = condition();
    } else {
      return list;
    }
  }
}

// Up to the closer.
std::vector<Name> Parser::names(std::string_view closer) {
  std::vector<Name> list;
  while (!current_.is(closer)) {
    list.push_back(name());
    if (!accept(",") && !current_.is(closer)) expected(fmt::format("',' or '{}'", closer));
  }
  return list;
}

GateDefinition Parser::gate_definition(bool is_opaque) {
  GateDefinition gate{.name = name(), .is_opaque = is_opaque};
  if (accept("(")) {
    gate.parameters = names(")");
    take();
  }
  gate.qubits = names(is_opaque ? ";" : "{");
  if (!accept(";")) gate.body = braces();
  return gate;
}

Subroutine Parser::subroutine() {
  Subroutine result{.name = name()};
  expect("(");
  while (!accept(")")) {
    result.parameters.push_back(variable());
    if (!accept(",") && !current_.is(")")) expected("',' or ')'");
  }
  if (accept("->")) {
    if (current_.is("qubit") || current_.is("array")) expected("a classical type that is not an array");
    result.result = type();
  }
  in_subroutine_ = true;
  result.body = braces();
  in_subroutine_ = false;
  return result;
}

For Parser::for_loop() {
  For loop;
  // Early versions of the language gave the variable no type.
  const bool has_type = current_.kind != Lexeme::Kind::name;
  if (current_.is("qubit") || current_.is("array")) expected("a classical type that is not an array");
  loop.variable = {has_type ? type() : TypeSyntax{.base = Base::integer}, name()};
  expect("in");
  if (accept("[")) {
    loop.values = index();
    if (loop.values.kind != Expr::Kind::range) expected("':'");
    expect("]");
  } else {
    loop.values = expression();
  }
  const Nesting nesting(loops_);
  loop.body = body();
  return loop;
}

Switch Parser::switch_cases() {
  Switch result{.value = condition()};
  expect("{");
  bool has_default = false;
  while (!accept("}")) {
    if (!has_default && accept("default")) {
      has_default = true;
      result.otherwise = braces();
      continue;
    }
    if (!accept("case")) expected(has_default ? "'case' or '}'" : "'case', 'default' or '}'");
    Switch::Case& next = result.cases.emplace_back();
    next.labels.push_back(expression());
    while (accept(",") && !current_.is("{")) next.labels.push_back(expression());
    next.body = braces();
  }
  return result;
}

Jump Parser::jump(Jump::Kind kind) {
  const Lexeme keyword = take();
  const bool returns = kind == Jump::Kind::return_from_call;
  if (returns && !in_subroutine_) fail(keyword.at, "'return' stands outside any subroutine");
  if (!returns && kind != Jump::Kind::end_program && loops_ == 0) {
    fail(keyword.at, fmt::format("'{}' stands outside any loop", keyword.text));
  }
  Jump result{.kind = kind};
  if (returns && !current_.is(";")) result.value = expression();
  expect(";");
  return result;
}

}  // namespace ketseal::qasm
