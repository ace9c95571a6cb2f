#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/qasm/syntax.h"
#include "support/error.h"

namespace ketseal::qasm {

// The texts of one program, and the identifiers in them.
class Sources {
 public:
  explicit Sources(Dialect dialect);

  // Each gives the file's number. A borrowed text must outlive this object.
  uint32_t borrow(std::string path, std::string_view text);
  uint32_t keep(std::string path, std::string text);

  Dialect dialect() const { return dialect_; }
  const std::string& path(uint32_t file) const { return files_[file].path; }
  std::string_view text(uint32_t file) const { return files_[file].text; }
  Position position(Location at) const;

  Name intern(std::string_view identifier);
  std::string_view spelling(Name name) const { return spellings_[name]; }
  bool is_keyword(Name name) const { return name < keywords_; }

 private:
  struct File {
    std::string path;
    std::string_view text;
  };

  Dialect dialect_;
  std::vector<File> files_;
  std::deque<std::string> kept_;
  std::unordered_map<std::string_view, Name> names_;
  std::vector<std::string_view> spellings_;
  std::array<Name, 128> recent_{};
  size_t keywords_ = 0;
};

// Counts one level of recursion while it lives, so that no input can overflow the stack.
class Nesting {
 public:
  explicit Nesting(uint32_t& depth) : depth_(depth) { ++depth_; }
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  uint32_t& depth_;
};

}  // namespace ketseal::qasm
