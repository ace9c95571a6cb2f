#include "cli/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "support/bits.h"
#include "support/files.h"
#include "support/json.h"

namespace ketseal::cli {
namespace {

// JSON lets these stand, but terminals obey them: DEL and the high controls, and what reorders or breaks a
// line.
bool is_obeyed(uint32_t code) {
  return (code >= 0x7F && code < 0xA0) || code == 0x061C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

// A JSON string in UTF-8.
std::string terminal_quote(std::string_view text) {
  const std::string valid = json_quote(text);
  std::string quoted;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest.front());
    const int ones = std::countl_one(lead);
    const std::string_view character = rest.substr(0, static_cast<size_t>(std::max(ones, 1)));
    uint32_t code = lead & (0x7FU >> ones);
    for (const char byte : character.substr(1)) code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
    if (is_obeyed(code)) {
      quoted += fmt::format("\\u{:04x}", code);
    } else {
      quoted += character;
    }
    rest.remove_prefix(character.size());
  }
  return quoted;
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string quoted = terminal_quote(text);
  std::string result;
  for (size_t k = 1; k + 1 < quoted.size(); ++k) {
    if (quoted[k] == '\\' && (quoted[k + 1] == '"' || quoted[k + 1] == '\\')) ++k;
    result += quoted[k];
  }
  return result;
}

void tell(std::string_view label, std::string_view message) {
  static_cast<void>(std::fputs(fmt::format("{}: {}\n", label, printable(message)).c_str(), stderr));
}

std::string& Output::text() {
  constexpr size_t kPieceBytes = size_t{1} << 16;
  if (text_.size() >= kPieceBytes) flush();
  return text_;
}

void Output::line(std::string_view line) {
  text().append(printable(line)) += '\n';
}

void Output::field(std::string_view label, std::string_view value) {
  line(fmt::format("{:<18} {}", label, value));
}

void Output::flush() {
  const bool written = std::fwrite(text_.data(), 1, text_.size(), stdout) == text_.size();
  text_.clear();
  if (!written || std::fflush(stdout) != 0) throw file_error("write", "the standard output");
}

void append_number(std::string& text, uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  text.append(digits.data(), static_cast<size_t>(end - digits.data()));
}

std::string& Json::next_value() {
  std::string& text = output_.text();
  if (needs_comma_) text += ',';
  needs_comma_ = true;
  return text;
}

Json& Json::open(char opener, char closer) {
  next_value() += opener;
  closers_ += closer;
  needs_comma_ = false;
  return *this;
}

Json& Json::end() {
  output_.text() += closers_.back();
  closers_.pop_back();
  if (closers_.empty()) output_.text() += '\n';
  needs_comma_ = true;
  return *this;
}

Json& Json::key(std::string_view name) {
  next_value().append(terminal_quote(name)) += ':';
  needs_comma_ = false;
  return *this;
}

Json& Json::string(std::string_view text) {
  next_value() += terminal_quote(text);
  return *this;
}

Json& Json::integer(uint64_t number) {
  if (number >= bit(53)) return plain_string(std::to_string(number));
  append_number(next_value(), number);
  return *this;
}

Json& Json::real(double number) {
  std::string digits = fmt::format("{}", number);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  next_value() += std::isfinite(number) ? digits : "null";
  return *this;
}

Json& Json::boolean(bool value) {
  next_value() += value ? "true" : "false";
  return *this;
}

Json& Json::plain_key(std::string_view name) {
  plain_string(name);
  output_.text() += ':';
  needs_comma_ = false;
  return *this;
}

Json& Json::plain_string(std::string_view text) {
  (next_value() += '"').append(text) += '"';
  return *this;
}

}  // namespace ketseal::cli
