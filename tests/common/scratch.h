#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

namespace ketseal::test {

// An empty folder, which goes when this does.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "ketseal-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw file_error("create", name);
    path = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << text;
    return path / name;
  }
  std::string read(const std::string& name) const { return read_file(path / name, 1U << 30); }

  std::filesystem::path path;
};

// "<kind>: <message>" of the error that the action throws, or "no error".
template <class Action>
std::string failure_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(name_of(error.kind)) + ": " + error.what();
  }
  return "no error";
}

}  // namespace ketseal::test
