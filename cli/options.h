#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/passphrase.h"

// A command's options are a table of these records, from which the parser and the help are made.
namespace ketseal::cli {

// Takes an option's value, or throws a usage error that says what it expected.
using Setter = std::function<void(const std::string&)>;

struct Option {
  enum Use { optional, required, repeatable, at_least_once };

  std::string names;  // Such as "-o,--output". A name with no dash is positional.
  std::string value;  // Its name in the help. A named option with none is a flag.
  std::string help;
  Setter set;
  Use use = optional;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

[[noreturn]] void expected(std::string_view what, std::string_view found);

uint64_t parse_integer(std::string_view text, uint64_t lowest, uint64_t highest);

template <typename Target>
Setter text_into(Target& target) {
  return [&target](const std::string& text) { target = text; };
}

template <typename List>
Setter list_into(List& list) {
  return [&list](const std::string& text) { list.emplace_back(text); };
}

template <typename Target>
Setter integer_into(Target& target, uint64_t lowest, uint64_t highest) {
  return [&target, lowest, highest](const std::string& text) {
    target = static_cast<Target>(parse_integer(text, lowest, highest));
  };
}

template <typename Target>
Setter flag_into(Target& target, Target value) {
  return [&target, value](const std::string&) { target = value; };
}

Option threads_option(unsigned& threads);

// --passphrase-file. Without it, `passphrase` reads KETSEAL_PASSPHRASE, or else asks on the terminal.
Option passphrase_option(Passphrase& passphrase, bool ask_twice = false);

}  // namespace ketseal::cli
