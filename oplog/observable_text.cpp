#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "oplog/limits.h"
#include "oplog/observable.h"
#include "support/error.h"
#include "support/files.h"

namespace ketseal {
namespace {

constexpr double kLargestCoefficient = 1e100;

class ObservableParser {
 public:
  ObservableParser(std::string_view text, const std::string& name) : text_(without_bom(text)), name_(name) {}

  Observable parse() {
    Observable observable;
    skip_blanks();
    do {
      if (!observable.terms.empty() && peek() != '+' && peek() != '-') fail("'+' or '-' between terms");
      observable.terms.push_back(term());
    } while (at_ < text_.size());
    return observable;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool at_pauli() const { return std::string_view("IXYZ").find(peek()) != std::string_view::npos; }

  // Skips comments too, and tells whether a line ended.
  bool skip_blanks() {
    bool line_ended = false;
    for (; at_ < text_.size(); ++at_) {
      if (peek() == '#')
        at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
      else if (peek() == '\n')
        line_ended = true;
      else if (peek() != ' ' && peek() != '\t' && peek() != '\r')
        break;
    }
    return line_ended;
  }

  PauliTerm term() {
    PauliTerm term;
    qubits_of_term_.clear();
    for (; peek() == '+' || peek() == '-'; skip_blanks()) {
      if (text_[at_++] == '-') term.coefficient = -term.coefficient;
    }
    // A space multiplies but a line break does not: a file with a term on each line must not become one
    // product.
    for (;;) {
      if (at_pauli()) {
        add_factor(term);
      } else {
        add_number(term);
      }
      const bool line_ended = skip_blanks();
      if (peek() == '*') {
        ++at_;
        skip_blanks();
      } else if (line_ended || !at_pauli()) {
        return term;
      }
    }
  }

  void add_number(PauliTerm& term) {
    double number = 0;
    const auto [end, fault] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), number);
    if (fault == std::errc::invalid_argument) fail("a number or a Pauli factor such as Z0");
    term.coefficient *= number;
    if (fault != std::errc() || !(std::abs(term.coefficient) <= kLargestCoefficient)) {
      fail("a coefficient of size at most 1e100");
    }
    at_ = static_cast<size_t>(end - text_.data());
  }

  void add_factor(PauliTerm& term) {
    PauliFactor factor{.axis = peek()};
    const auto [end, fault] =
        std::from_chars(text_.data() + at_ + 1, text_.data() + text_.size(), factor.qubit);
    const bool bare_identity = factor.axis == 'I' && fault == std::errc::invalid_argument;
    if (!bare_identity && (fault != std::errc() || factor.qubit >= limits::kSourceQubits)) {
      fail(fmt::format("a qubit number below {} after {}, as in {}0", limits::kSourceQubits, factor.axis,
                       factor.axis));
    }
    if (factor.axis != 'I') {
      if (!qubits_of_term_.insert(factor.qubit).second) {
        fail("each qubit at most once in a term");
      }
      term.factors.push_back(factor);
    }
    at_ = static_cast<size_t>(end - text_.data());
  }

  [[noreturn]] void fail(std::string_view expected) const {
    const std::string_view before = text_.substr(0, at_), rest = text_.substr(at_);
    const Position position{name_, static_cast<uint64_t>(std::ranges::count(before, '\n')) + 1,
                            at_ - (before.rfind('\n') + 1) + 1};
    const std::string_view word = rest.substr(0, std::min<size_t>(rest.find_first_of(" *\r\n", 1), 20));
    const std::string found = rest.empty() ? "the end" : fmt::format("'{}'", word);
    throw Error(ErrorKind::input, position, fmt::format("found {}, expected {}", found, expected));
  }

  std::string_view text_;
  const std::string& name_;
  size_t at_ = 0;
  std::set<uint32_t> qubits_of_term_;
};

}  // namespace

Observable parse_observable(std::string_view text, const std::string& name) {
  return ObservableParser(text, name).parse();
}

std::string to_text(const Observable& observable) {
  std::string text;
  for (const PauliTerm& term : observable.terms) {
    if (!text.empty()) {
      text += std::signbit(term.coefficient) ? " - " : " + ";
    } else if (std::signbit(term.coefficient)) {
      text += '-';
    }
    std::string_view separator;
    if (std::abs(term.coefficient) != 1 || term.factors.empty()) {
      text += fmt::format("{}", std::abs(term.coefficient));
      separator = "*";
    }
    for (const PauliFactor& factor : term.factors) {
      text += fmt::format("{}{}{}", separator, factor.axis, factor.qubit);
      separator = "*";
    }
  }
  return text;
}

}  // namespace ketseal
