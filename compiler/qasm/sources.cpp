#include "compiler/qasm/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/qasm/limits.h"
#include "support/files.h"

namespace ketseal::qasm {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"OPENQASM", "include", "qreg", "creg", "gate", "opaque", "measure", "reset", "barrier", "if"});

// In OpenQASM 2 these are ordinary names.
// clang-format off
constexpr auto kKeywordsOfThree = std::to_array<std::string_view>({
    "qubit", "bit", "bool", "int", "uint", "float", "angle", "complex", "array", "duration", "stretch", "const",
    "input", "output", "readonly", "mutable", "let", "def", "return", "else", "while", "for", "in", "switch", "case",
    "default", "break", "continue", "end", "ctrl", "negctrl", "inv", "pow", "box", "delay", "nop", "durationof",
    "true", "false", "pragma", "extern", "cal", "defcal", "defcalgrammar"});
// clang-format on

}  // namespace

Sources::Sources(Dialect dialect) : dialect_(dialect) {
  for (const std::string_view keyword : kKeywords) intern(keyword);
  if (dialect == Dialect::three) {
    for (const std::string_view keyword : kKeywordsOfThree) intern(keyword);
  }
  keywords_ = spellings_.size();
}

uint32_t Sources::borrow(std::string path, std::string_view text) {
  if (text.size() > kMaxFileBytes) {
    throw Error(ErrorKind::limit, Position{path},
                fmt::format("the file is larger than the limit of {} bytes", kMaxFileBytes));
  }
  files_.push_back({std::move(path), without_bom(text)});
  return static_cast<uint32_t>(files_.size() - 1);
}

uint32_t Sources::keep(std::string path, std::string text) {
  return borrow(std::move(path), kept_.emplace_back(std::move(text)));
}

Position Sources::position(Location at) const {
  const std::string_view before = text(at.file).substr(0, at.offset);
  uint64_t column = 1;
  for (const char byte : before.substr(before.find_last_of("\r\n") + 1)) {
    const bool continues_character = (byte & 0xC0) == 0x80;
    if (!continues_character) ++column;
  }
  return {path(at.file), at.line, column};
}

Name Sources::intern(std::string_view identifier) {
  // A file says the same few names over and over.
  Name& recent = recent_.at((identifier.front() + 13U * identifier.back()) % recent_.size());
  if (recent < spellings_.size() &&
      std::ranges::equal(spellings_[recent], identifier, [](char a, char b) { return a == b; }))
    return recent;
  const auto [entry, is_new] = names_.try_emplace(identifier, static_cast<Name>(spellings_.size()));
  if (is_new) spellings_.push_back(identifier);
  return recent = entry->second;
}

}  // namespace ketseal::qasm
