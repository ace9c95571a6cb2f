#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ketseal::cli {

// The text with its control characters escaped, for a terminal.
std::string printable(std::string_view text);

// Writes "label: message" to standard error.
void tell(std::string_view label, std::string_view message);

// Standard output. Results come by the million, so they are appended to text() and leave in large pieces.
class Output {
 public:
  explicit Output(bool json) : json(json) {}

  std::string& text();
  // A line for people, made printable.
  void line(std::string_view line = {});
  // The same, with the value in a column of its own.
  void field(std::string_view label, std::string_view value);
  // Throws a file error if the text could not be written.
  void flush();

  const bool json;

 private:
  std::string text_;
};

void append_number(std::string& text, uint64_t number);

// Streams one JSON document, which ends its line when the outermost value closes.
class Json {
 public:
  explicit Json(Output& output) : output_(output) {}

  Json& object() { return open('{', '}'); }
  Json& array() { return open('[', ']'); }
  Json& end();
  Json& key(std::string_view name);
  Json& string(std::string_view text);
  Json& integer(uint64_t number);  // A string from 2^53 on, where doubles lose digits.
  Json& real(double number);
  Json& boolean(bool value);

  // For text that needs no escapes, and so no scan.
  Json& plain_key(std::string_view name);
  Json& plain_string(std::string_view text);

 private:
  Json& open(char opener, char closer);
  std::string& next_value();

  Output& output_;
  std::string closers_;
  bool needs_comma_ = false;
};

}  // namespace ketseal::cli
