#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "support/json.h"

namespace ketseal {

// Gives the lines that are not blank, and never holds much more than the longest that is allowed.
class Lines {
 public:
  Lines(std::istream& text, const std::string& name) : text_(text), name_(name), document_(name) {}

  // The line lasts until the next call.
  std::optional<std::string_view> next();
  JsonValue parse(std::string_view line) { return document_.parse(line, number_); }
  // The first line of an op-log of any kind, with its format checked.
  JsonValue header();

  Position here() const { return {name_, number_, 1}; }
  Position end() const { return {name_, number_ + 1, 1}; }

 private:
  bool fill();
  std::string_view take_line();

  std::istream& text_;
  const std::string& name_;
  JsonDocument document_;
  std::string buffer_;
  size_t start_ = 0;
  uint64_t number_ = 0;
};

}  // namespace ketseal
