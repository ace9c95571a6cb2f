#include "compiler/stim/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compiler/stim/limits.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

namespace ketseal::stim {
namespace {

// What Stim allows for the rounding of probabilities that were meant to sum to 1.
constexpr double kHighestSum = 1.0000001;

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

bool is_name_part(char byte) {
  return is_digit(byte) || byte == '_' || (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
}

bool is_space(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r';
}

std::string describe_targets(const Gate& gate) {
  const unsigned kinds = syntax_of(gate).targets;
  if (kinds == 0) return fmt::format("the end of the line: {} takes no targets", gate.name);
  if (gate.kind == Kind::pad) return "0 or 1";
  std::string text;
  const auto add = [&](TargetKind kind, std::string_view example) {
    if ((kinds & kind) != 0) text.append(text.empty() ? "" : " or ").append(example);
  };
  add(kQubit, "a qubit such as 5");
  add(kPauli, "a Pauli such as X5");
  add(kRecord, "a record such as rec[-1]");
  add(kSweep, "a bit such as sweep[0]");
  return fmt::format("a target of {}: {}", gate.name, text);
}

}  // namespace

Parser::Parser(std::string_view text, std::string name) : text_(without_bom(text)), name_(std::move(name)) {
  if (text.size() > kMaxFileBytes) {
    throw Error(ErrorKind::limit,
                fmt::format("{} is larger than the limit of {}", name_, format_bytes(kMaxFileBytes)));
  }
  // The first comment would swallow such a file.
  const size_t first_end = text_.find('\r');
  if (first_end != std::string_view::npos && first_end + 1 < text_.size() &&
      text_.find('\n') == std::string_view::npos) {
    throw error(first_end, "found lines that end in CR alone, expected LF or CRLF");
  }
}

const Instruction* Parser::next() {
  skip_to_instruction();
  if (at_ == text_.size()) return nullptr;
  instruction_.offset = static_cast<uint32_t>(at_);
  instruction_.arguments.clear();
  instruction_.targets.clear();
  instruction_.gate = nullptr;
  if (take('}')) return &instruction_;

  read_name();
  if (take('[')) skip_tag();
  if (take('(')) read_arguments();
  check_arguments();
  if (instruction_.gate->kind == Kind::repeat) {
    read_block_start();
  } else {
    read_targets();
    if (syntax_of(*instruction_.gate).pairs) check_pairs();
  }
  return &instruction_;
}

Error Parser::error(size_t offset, const std::string& message, ErrorKind kind) const {
  const std::string_view before = text_.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return {kind,
          Position{name_, 1 + static_cast<uint64_t>(std::ranges::count(before, '\n')),
                   1 + static_cast<uint64_t>(std::ranges::count_if(line, starts_character))},
          message};
}

Error Parser::unexpected(size_t offset, std::string_view expected) const {
  const std::string_view rest = text_.substr(offset);
  std::string found = quote_briefly(rest.substr(0, rest.find_first_of(" \t\r\n(),", 1)));
  if (rest.empty() || rest.starts_with('\n') || rest.starts_with("\r\n")) {
    found = "the end of the line";
  } else if (is_space(rest.front())) {
    found = "a space";
  }
  return error(offset, fmt::format("found {}, expected {}", found, expected));
}

bool Parser::take(char byte) {
  if (peek() != byte) return false;
  ++at_;
  return true;
}

bool Parser::take(std::string_view word) {
  if (!text_.substr(at_).starts_with(word)) return false;
  at_ += word.size();
  return true;
}

bool Parser::skip_spaces() {
  const size_t start = at_;
  while (is_space(peek())) ++at_;
  return at_ != start;
}

void Parser::skip_to_instruction() {
  while (at_ < text_.size()) {
    const char byte = text_[at_];
    if (byte == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
      ++at_;
    } else {
      return;
    }
  }
}

void Parser::read_name() {
  const size_t start = at_;
  while (is_name_part(peek())) ++at_;
  instruction_.gate = find_gate(text_.substr(start, at_ - start));
  if (instruction_.gate == nullptr) throw unexpected(start, "one of Stim's instructions, such as H, CX or M");
}

void Parser::skip_tag() {
  for (; !take(']'); ++at_) {
    if (peek() == '\n' || peek() == '\r') throw unexpected(at_, "the ']' that ends the tag");
    if (take('\\') && std::string_view("nrBC").find(peek()) == std::string_view::npos) {
      throw unexpected(at_ - 1, R"(one of a tag's escapes: \n, \r, \B or \C)");
    }
  }
}

void Parser::read_arguments() {
  do {
    skip_spaces();
    if (instruction_.arguments.size() == kMaxArguments) {
      throw error(at_, fmt::format("more than the limit of {} arguments", kMaxArguments), ErrorKind::limit);
    }
    const size_t start = at_;
    const double value = instruction_.arguments.emplace_back(read_real());
    const Arguments kind = syntax_of(*instruction_.gate).arguments;
    if (kind == Arguments::probabilities && (value < 0 || value > 1)) {
      throw unexpected(start, "a probability from 0 to 1");
    }
    if (kind == Arguments::index && (value < 0 || value != std::floor(value))) {
      throw unexpected(start, "a whole number from 0 up");
    }
    skip_spaces();
  } while (take(','));
  if (!take(')')) throw unexpected(at_, "',' or ')'");
}

double Parser::read_real() {
  if (peek() == ',' || peek() == ')') return 0;  // Stim reads a missing number so.
  const size_t start = at_;
  const bool negative = !take('+') && take('-');
  if (!is_digit(peek()) && peek() != '.') throw unexpected(start, "a number");
  double value = 0;
  const char* first = text_.data() + at_;
  const auto [end, failure] = std::from_chars(first, text_.data() + text_.size(), value);
  const std::string_view digits(first, end);
  const size_t exponent = digits.find_first_of("eE");
  const bool underflows = exponent != std::string_view::npos && digits[exponent + 1] == '-';
  if (failure != std::errc() && !underflows) throw unexpected(start, "a number that a double can hold");
  at_ += digits.size();
  return negative ? -value : value;
}

uint64_t Parser::read_integer(uint64_t highest, std::string_view what) {
  if (!is_digit(peek())) throw unexpected(at_, what);
  const size_t start = at_;
  uint64_t value = 0;
  for (; is_digit(peek()); ++at_) {
    const auto digit = static_cast<uint64_t>(peek() - '0');
    if (value > highest / 10 || 10 * value + digit > highest) {
      throw error(start, fmt::format("found {} above the limit of {}", what, highest), ErrorKind::limit);
    }
    value = 10 * value + digit;
  }
  return value;
}

void Parser::read_block_start() {
  if (!skip_spaces()) throw unexpected(at_, "a space and a number of repeats");
  const size_t start = at_;
  instruction_.repeats = read_integer(INT64_MAX, "a number of repeats");
  if (instruction_.repeats == 0) throw unexpected(start, "at least 1 repeat");
  skip_spaces();
  if (!take('{')) throw unexpected(at_, "'{'");
}

void Parser::read_targets() {
  const Gate& gate = *instruction_.gate;
  const Syntax syntax = syntax_of(gate);
  while (true) {
    const bool spaced = skip_spaces();
    if (peek() == '\n' || peek() == '#') return;
    const bool joined = syntax.products && !instruction_.targets.empty() && take('*');
    if (joined) skip_spaces();
    if (!spaced && !joined) throw unexpected(at_, "a space or the end of the line");
    const size_t start = at_;
    Target target = read_target();
    if ((syntax.targets & target.kind) == 0 || (gate.kind == Kind::pad && target.value > 1)) {
      throw unexpected(start, describe_targets(gate));
    }
    if (target.inverted && (!syntax.inverts || target.kind == kRecord)) {
      throw error(start, fmt::format("found '!', but {} cannot invert this target", gate.name));
    }
    target.joined = joined;
    instruction_.targets.push_back(target);
  }
}

Target Parser::read_target() {
  Target target{.offset = static_cast<uint32_t>(at_)};
  const auto read_index = [&](std::string_view what) {
    target.value = static_cast<uint32_t>(read_integer(kMaxIndex, what));
  };
  target.inverted = take('!');
  if (is_digit(peek())) {
    read_index("a qubit's number");
  } else if (take("rec[-")) {
    target.kind = kRecord;
    read_index("a number of records to look back");
    if (target.value == 0) throw unexpected(target.offset, "rec[-1] or an earlier record");
  } else if (take("sweep[")) {
    target.kind = kSweep;
    read_index("a sweep bit's number");
  } else {
    target.kind = kPauli;
    target.pauli = pauli_named(peek());
    if (target.pauli == Pauli::i || ++at_ == text_.size() || !is_digit(peek())) {
      throw unexpected(target.offset, describe_targets(*instruction_.gate));
    }
    read_index("a qubit's number");
  }
  if ((target.kind == kRecord || target.kind == kSweep) && !take(']')) throw unexpected(at_, "']'");
  return target;
}

void Parser::check_arguments() const {
  const Gate& gate = *instruction_.gate;
  const auto [least, most] = gate.arguments;
  const size_t count = instruction_.arguments.size();
  if (count < least || count > most) {
    const std::string due = least == most ? std::to_string(least) : fmt::format("{} or {}", least, most);
    throw error(instruction_.offset,
                fmt::format("found {} argument{} in parentheses right after {}, expected {}", count,
                            count == 1 ? "" : "s", gate.name, due));
  }
  if (syntax_of(gate).arguments != Arguments::probabilities) return;
  double sum = 0;
  for (const double probability : instruction_.arguments) sum += probability;
  if (sum > kHighestSum) {
    throw error(instruction_.offset,
                fmt::format("the probabilities of {} sum to {}, expected at most 1", gate.name, sum));
  }
}

void Parser::check_pairs() const {
  const std::vector<Target>& targets = instruction_.targets;
  const std::string_view name = instruction_.gate->name;
  if (targets.size() % 2 != 0) {
    throw error(targets.back().offset,
                fmt::format("found an odd number of targets, but {} takes them in pairs", name));
  }
  for (size_t k = 0; k < targets.size(); k += 2) {
    const Target &first = targets[k], &second = targets[k + 1];
    if (first.kind == second.kind && first.value == second.value && first.inverted == second.inverted) {
      throw error(second.offset, fmt::format("found the same target twice in one pair of {}", name));
    }
  }
}

}  // namespace ketseal::stim
